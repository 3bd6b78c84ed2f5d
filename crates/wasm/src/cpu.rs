//! The engine of the CPU builds, which is synchronous.

use sortal::Typer;
use wasm_bindgen::prelude::*;

use crate::error::to_js_error;
use crate::handler::handle_request;

/// A model loaded for the CPU.
#[wasm_bindgen]
pub struct Engine(Typer);

#[wasm_bindgen]
impl Engine {
    /// Loads the bytes of a `.sortal` file.
    #[wasm_bindgen(js_name = fromBytes)]
    pub fn from_bytes(model_bytes: &[u8]) -> Result<Engine, JsValue> {
        Typer::from_bytes(model_bytes).map(Self).map_err(to_js_error)
    }

    /// Executes a JSON `request` on `texts`. Returns the JSON response, or for `teach` the bytes of a model.
    pub fn execute(&self, texts: Vec<String>, request: &str) -> Result<JsValue, JsValue> {
        pollster::block_on(handle_request(&self.0, &texts, request))
    }
}
