//! Converts errors to the form that `serializeEngineError` in `npm/src/error.ts` reads.

use sortal::ErrorKind;
use wasm_bindgen::JsValue;

/// Creates a JavaScript error whose `name` is the `code` of a `SortalError`.
pub(crate) fn create_js_error(code: &str, message: &str) -> js_sys::Error {
    let error = js_sys::Error::new(message);
    error.set_name(code);
    error
}

/// The `cause` of the result is the index of the input that caused `error`, if one did.
pub(crate) fn to_js_error(error: sortal::Error) -> JsValue {
    let code = match error.kind() {
        ErrorKind::Model => "model",
        ErrorKind::Input => "input",
        ErrorKind::Span => "span",
        ErrorKind::Option => "option",
        _ => "device",
    };
    let js_error = create_js_error(code, &error.to_string());
    if let Some(index) = error.input_index() {
        js_error.set_cause(&index.into());
    }
    js_error.into()
}
