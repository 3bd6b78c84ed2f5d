//! The WebAssembly bindings of the npm package. `npm/src/engine/` is the TypeScript side.
//!
//! JavaScript creates an [`Engine`] from the bytes of a model and calls its `execute` method. The `protocol` module
//! defines the requests and responses for both languages.

#[cfg(not(feature = "webgpu"))]
mod cpu;
mod error;
mod handler;
mod protocol;
#[cfg(all(test, not(target_family = "wasm")))]
mod typescript;
#[cfg(feature = "webgpu")]
mod webgpu;

#[cfg(not(feature = "webgpu"))]
pub use cpu::Engine;
#[cfg(feature = "webgpu")]
pub use webgpu::{Engine, open_device};
