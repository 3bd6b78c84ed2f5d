//! The engine of the WebGPU build. It returns promises, because a thread cannot block on WebGPU.

use std::cell::OnceCell;
use std::rc::Rc;

use js_sys::Promise;
use sortal::{Device, Gpu, Model, Typer};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;

use crate::error::{create_js_error, to_js_error};
use crate::handler::handle_request;

thread_local! {
    static DEVICE: OnceCell<Device> = const { OnceCell::new() };
}

/// Opens the GPU that every engine shares. Call it once, before creating an engine.
#[wasm_bindgen(js_name = openDevice)]
pub async fn open_device() -> Result<(), JsValue> {
    let gpu = Gpu::open().await.map_err(to_js_error)?;
    DEVICE.with(|device| _ = device.set(gpu.device));
    Ok(())
}

/// A model loaded for WebGPU.
#[wasm_bindgen]
pub struct Engine(Rc<Typer>);

#[wasm_bindgen]
impl Engine {
    /// Loads the bytes of a `.sortal` file.
    #[wasm_bindgen(js_name = fromBytes)]
    pub fn from_bytes(model_bytes: &[u8]) -> Result<Engine, JsValue> {
        let device = DEVICE
            .with(|device| device.get().cloned())
            .ok_or_else(|| create_js_error("device", "no GPU is open; call openDevice() first"))?;
        let model = Model::from_bytes(model_bytes).map_err(to_js_error)?;
        Ok(Self(Typer::from_model(model.into_owned(), &device).map_err(to_js_error)?.into()))
    }

    /// Executes a JSON `request` on `texts`. Resolves to the JSON response, or for `teach` the bytes of a model.
    pub fn execute(&self, texts: Vec<String>, request: String) -> Promise {
        // The future owns a reference, so that freeing the engine does not invalidate a pending call.
        let typer = Rc::clone(&self.0);
        future_to_promise(async move { handle_request(&typer, &texts, &request).await })
    }
}
