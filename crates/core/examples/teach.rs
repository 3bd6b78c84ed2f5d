//! Teaches a type from five examples: `cargo run --release --example teach`

use sortal::{Example, Marked, Typer, Unit};

fn main() -> sortal::Result<()> {
    let build_example = |name: &str| Example {
        text: format!("She plays the {name} in a band."),
        spans: vec![Marked { start: 14, end: 14 + name.len(), label: "/product/instrument".into() }],
    };
    let examples = ["violin", "trumpet", "flute", "banjo", "piano"].map(build_example);
    let typer = Typer::from_bytes(sortal_models::BASE)?.teach(&examples, Unit::Bytes)?;
    for entity in typer.type_text("He took his cello to Lagos.")? {
        println!("{}: {}", entity.text, entity.r#type.as_deref().unwrap_or("unknown"));
    }
    Ok(())
}
