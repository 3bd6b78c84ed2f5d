//! Records the CPU kernels in burn's autodiff graph, each with its own backward pass.
//!
//! Operations too cheap to need a backward kernel keep their reference definition.

use std::fmt;
use std::ops::Range;

use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::NoCheckpointing;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops};
use burn::backend::{Autodiff, Flex};
use burn::tensor::Tensor;
use sortal_kernels::train::{self, Precision};
use sortal_kernels::{Gumbel, HullDiagonal, PairTerm, add_scaled};

use super::cpu::{Cpu, sum_pair_terms, to_single_row_spans};
use super::cpu_matrix::CpuMatrix;
use super::layout::PackedLayout;
use super::operations::Backend;
use super::reference::Activation;

pub(super) fn requires_gradient(inputs: &[&Tensor<2>]) -> bool {
    inputs.iter().any(|input| input.is_autodiff() && input.is_tracked())
}

pub(super) struct CpuAutodiff;

impl Backend for CpuAutodiff {
    fn linear(&self, inputs: [Tensor<2>; 3], activation: Activation, mixed_precision: bool) -> Tensor<2> {
        let precision = if mixed_precision { Precision::Mixed } else { Precision::F32 };
        let [x, weight, bias] = inputs.each_ref().map(CpuMatrix::from);
        let (input_size, output_size) = (x.column_count(), bias.len());
        let output = train::linear(&x, &weight, &bias, precision);
        let (output, pre_activation) = match activation {
            Activation::None => (output, None),
            Activation::Gelu => (sortal_kernels::gelu(&output), Some(output)),
        };
        let output = CpuMatrix::new(output, output_size);
        // Returns the gradients of `x` and of the pre-activation.
        let backpropagate = move |mut gradient: CpuMatrix| {
            if let Some(pre_activation) = pre_activation {
                train::gelu_backward(&pre_activation, gradient.values_mut());
            }
            let input_gradient = train::compute_input_gradient(&gradient, &weight, input_size, precision);
            (CpuMatrix::new(input_gradient, input_size), gradient)
        };
        if !requires_gradient(&[&inputs[1], &inputs[2]]) {
            let [x, ..] = inputs;
            return record_operation([x], output, move |gradient| [backpropagate(gradient).0]);
        }
        record_operation(inputs, output, move |gradient| {
            let (input_gradient, gradient) = backpropagate(gradient);
            [
                input_gradient,
                CpuMatrix::new(
                    train::compute_weight_gradient(&gradient, &x, input_size, precision),
                    input_size,
                ),
                CpuMatrix::new(train::sum_columns(&gradient, output_size), output_size),
            ]
        })
    }

    fn residual_layer_norm(&self, inputs: [Tensor<2>; 4], eps: f32) -> Tensor<2> {
        let output = Cpu.residual_layer_norm(inputs.clone(), eps);
        let [x, residual, weight, _] = inputs.each_ref().map(CpuMatrix::from);
        record_operation(inputs, output.into(), move |gradient| {
            let gradients = train::residual_layer_norm_backward(&x, &residual, &weight, eps, &gradient);
            let [input_gradient, weight_gradient, bias_gradient] =
                [gradients.input, gradients.weight, gradients.bias]
                    .map(|values| CpuMatrix::new(values, weight.len()));
            [input_gradient.clone(), input_gradient, weight_gradient, bias_gradient]
        })
    }

    fn attention(&self, qkv: Tensor<2>, num_heads: usize, layout: &PackedLayout) -> Tensor<2> {
        let output = CpuMatrix::from(Cpu.attention(qkv.clone(), num_heads, layout));
        let (values, hidden_size, segments) =
            (CpuMatrix::from(&qkv), output.column_count(), layout.segments.clone());
        record_operation([qkv], output, move |gradient| {
            let input_gradient =
                train::attention_backward(&values, hidden_size, num_heads, &segments, &gradient);
            [CpuMatrix::new(input_gradient, 3 * hidden_size)]
        })
    }

    fn select_rows(&self, x: Tensor<2>, indices: &[u32]) -> Tensor<2> {
        self.mean_pool_spans(x, &to_single_row_spans(indices))
    }

    fn mean_pool_spans(&self, x: Tensor<2>, spans: &[Range<usize>]) -> Tensor<2> {
        let output = Cpu.mean_pool_spans(x.clone(), spans);
        let ([row_count, column_count], spans) = (x.dims(), spans.to_vec());
        record_operation([x], output.into(), move |gradient| {
            let mut input_gradient = vec![0.0; row_count * column_count];
            for (gradient, span) in gradient.chunks(column_count).zip(spans) {
                for row in span.clone() {
                    let row_gradient = &mut input_gradient[row * column_count..][..column_count];
                    add_scaled(row_gradient, gradient, 1.0 / span.len() as f32);
                }
            }
            [CpuMatrix::new(input_gradient, column_count)]
        })
    }

    fn dropout(&self, x: Tensor<2>, probability: f32, seed: u32) -> Tensor<2> {
        let apply_mask = move |values: Tensor<2>| CpuMatrix::from(Cpu.dropout(values, probability, seed));
        record_operation([x.clone()], apply_mask(x), move |gradient| [apply_mask(gradient.into())])
    }

    fn log_intersections(&self, left: Tensor<2>, right: Tensor<2>, gumbel: Gumbel) -> Tensor<2> {
        record_pair_terms(gumbel, [left, right])
    }

    fn squared_hull_diagonals(&self, left: Tensor<2>, right: Tensor<2>) -> Tensor<2> {
        record_pair_terms(HullDiagonal, [left, right])
    }
}

fn record_pair_terms(term: impl PairTerm, inputs: [Tensor<2>; 2]) -> Tensor<2> {
    let [left, right] = inputs.each_ref().map(CpuMatrix::from);
    let row_size = left.column_count();
    record_operation(inputs, sum_pair_terms(term, &left, &right), move |gradient| {
        train::sum_pair_terms_backward(term, &left, &right, row_size, &gradient)
            .map(|values| CpuMatrix::new(values, row_size))
    })
}

/// Adds a node to the graph. `backward` maps the gradient of `output` to the gradients of `inputs`.
fn record_operation<const N: usize>(
    inputs: [Tensor<2>; N],
    output: CpuMatrix,
    backward: impl FnOnce(CpuMatrix) -> [CpuMatrix; N] + Send + 'static,
) -> Tensor<2> {
    let nodes = inputs.each_ref().map(|input| {
        input
            .clone()
            .autodiff()
            .try_into_primitive::<Autodiff<Flex>>()
            .expect("the tensor is on the CPU")
            .node()
    });
    let operation = KernelBackward(Box::new(backward)).prepare::<NoCheckpointing>(nodes);
    Tensor::from_primitive::<Autodiff<Flex>>(operation.compute_bound().stateless(output.0))
}

struct KernelBackward<const N: usize>(Box<dyn FnOnce(CpuMatrix) -> [CpuMatrix; N] + Send>);

impl<const N: usize> fmt::Debug for KernelBackward<N> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("KernelBackward")
    }
}

impl<const N: usize> Backward<Flex, N> for KernelBackward<N> {
    type State = ();

    fn backward(self, ops: Ops<(), N>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let input_gradients = self.0(CpuMatrix::from_primitive(gradients.consume::<Flex>(&ops.node)));
        for (parent, gradient) in ops.parents.into_iter().zip(input_gradients) {
            if let Some(parent) = parent {
                gradients.register::<Flex>(parent.id, gradient.0);
            }
        }
    }
}
