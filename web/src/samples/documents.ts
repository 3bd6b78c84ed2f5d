// Sample documents for discovery. They mention types that the built-in taxonomy lacks.

export const SAMPLE_DOCUMENTS: readonly string[] = [
  "The proof uses the Central Limit Theorem and Bayes' Theorem. The Riemann Hypothesis and the Goldbach Conjecture are still open, though the Poincaré Conjecture is not. The Pythagorean Theorem is far older.",
  "Students at the University of Toronto learn the Mean Value Theorem first, and then the Binomial Theorem. Few of them meet the Prime Number Theorem or the Continuum Hypothesis.",
  "The course covers Principal Component Analysis and Hidden Markov Models. Students then use Stochastic Gradient Descent, the Fast Fourier Transform and Linear Discriminant Analysis.",
  "The engineers in Seattle began with Singular Value Decomposition. They later tried Logistic Regression, Conditional Random Fields and Latent Dirichlet Allocation.",
  "The FTSE 100 closed higher in London, while the Nikkei 225 and the Hang Seng Index fell. The Nasdaq Composite and the Russell 2000 both gained a point.",
];
