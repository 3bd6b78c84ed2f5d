//! `cargo run --release --example type_text -- "Ada Lovelace was born in London."`

fn main() -> sortal::Result<()> {
    let text = std::env::args().nth(1).unwrap_or_else(|| "Ada Lovelace was born in London.".into());
    let typer = sortal::Typer::from_bytes(sortal_models::BASE)?;
    for entity in typer.type_text(&text)? {
        println!("{}: {}", entity.text, entity.r#type.as_deref().unwrap_or("unknown"));
    }
    Ok(())
}
