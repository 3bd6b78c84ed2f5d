//! Executes a request with a [`Typer`].

use js_sys::Uint8Array;
use sortal::format::ModelKind;
use sortal::text::split_into_chunks;
use sortal::{Example, Input, NameMemory, Options, Typer, Unit};
use wasm_bindgen::JsValue;

use crate::error::{create_js_error, to_js_error};
use crate::protocol::{
    EngineRequest, EngineResponse, ModelDescription, ResolveParameters, ResolvedChunk, SplitParameters,
    TypeParameters,
};

/// Parses and executes `request`. Returns the response as a JSON string, or for `teach` the bytes of a model.
pub(crate) async fn handle_request(
    typer: &Typer,
    texts: &[String],
    request: &str,
) -> Result<JsValue, JsValue> {
    let request =
        serde_json::from_str(request).map_err(|error| create_js_error("option", &error.to_string()))?;
    Ok(match execute_request(typer, texts, request).await.map_err(to_js_error)? {
        EngineResponse::Teach(model_bytes) => Uint8Array::from(&model_bytes[..]).into(),
        response => serde_json::to_string(&response).expect("every response is serializable").into(),
    })
}

async fn execute_request(
    typer: &Typer,
    texts: &[String],
    request: EngineRequest,
) -> sortal::Result<EngineResponse> {
    let first_text = texts.first().map_or("", String::as_str);
    Ok(match request {
        EngineRequest::Type(parameters) => {
            let (inputs, options) = (build_inputs(texts, &parameters), build_options(&parameters));
            EngineResponse::Type(typer.type_batch_async(&inputs, &options).await?)
        }
        EngineRequest::Predict(parameters) => {
            let (inputs, options) = (build_inputs(texts, &parameters), build_options(&parameters));
            EngineResponse::Predict(typer.predict_async(&inputs, &options).await?)
        }
        EngineRequest::Resolve(ResolveParameters { parameters, entities, memory }) => {
            let mut memory = NameMemory::from_iter(memory);
            let entities = typer.resolve_entities(entities, &mut memory, &build_options(&parameters))?;
            EngineResponse::Resolve(ResolvedChunk { entities, memory: memory.into_iter().collect() })
        }
        EngineRequest::Discover(parameters) => {
            let (inputs, options) = (build_inputs(texts, &parameters), build_options(&parameters));
            EngineResponse::Discover(typer.discover_async(&inputs, &options).await?)
        }
        EngineRequest::Teach(spans) => {
            let examples = texts.iter().cloned().zip(spans).map(|(text, spans)| Example { text, spans });
            // JavaScript loads these bytes in a worker of the new typer's own, so no `Typer` is built here.
            let model = typer.build_taught_model_async(&Vec::from_iter(examples), Unit::Utf16).await?;
            EngineResponse::Teach(model.to_bytes())
        }
        EngineRequest::Split(SplitParameters { spans, min_bytes }) => {
            let byte_spans = Unit::Utf16.to_byte_spans(first_text, &spans.unwrap_or_default())?;
            let chunks = split_into_chunks(first_text, &byte_spans, min_bytes);
            EngineResponse::Split(Unit::Utf16.from_byte_spans(first_text, &chunks))
        }
        EngineRequest::Describe {} => EngineResponse::Describe(describe_model(typer)),
        EngineRequest::Box {} => EngineResponse::Box(typer.box_of(first_text)?),
        EngineRequest::Hierarchy {} => {
            EngineResponse::Hierarchy(typer.hierarchy(&Vec::from_iter(texts.iter().map(String::as_str)))?)
        }
        EngineRequest::Containment([inner, outer]) => {
            EngineResponse::Containment(typer.containment(&inner, &outer)?)
        }
    })
}

fn build_inputs<'a>(texts: &'a [String], parameters: &'a TypeParameters) -> Vec<Input<'a>> {
    texts.iter().zip(&parameters.spans).map(|(text, spans)| Input { text, spans: spans.as_deref() }).collect()
}

fn build_options(parameters: &TypeParameters) -> Options {
    let TypeParameters { threshold, top, labels, boxes, .. } = *parameters;
    Options { types: parameters.types.clone(), threshold, top, labels, boxes, unit: Unit::Utf16 }
}

fn describe_model(typer: &Typer) -> ModelDescription {
    let config = typer.config();
    let labels = match &config.kind {
        ModelKind::OpenSet { labels: None } => Vec::new(),
        ModelKind::OpenSet { labels: Some(label_config) } => label_config.open_vocabulary_labels.clone(),
        ModelKind::MultiLabel { .. } => config.taxonomy.classes().to_vec(),
    };
    let taxonomy = typer.taxonomy().paths().into_iter().map(String::from).collect();
    ModelDescription { taxonomy, labels, threshold: config.unknown_threshold }
}
