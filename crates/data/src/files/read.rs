//! Opening, decoding and reading of input files.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::{Error, ErrorKind, FileOperation, Result};

/// Larger than the checkpoint of a large encoder, which stores four values for each weight.
const MAX_FILE_BYTES: u64 = 16 << 30;

/// Reads a file of at most 16 GB.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open_with_size_limit(path)?
        .read_to_end(&mut bytes)
        .map_err(|error| Error::io(FileOperation::Read, path, error))?;
    Ok(bytes)
}

/// Reads a text file of at most 16 GB: UTF-8, or UTF-16 with a byte-order mark.
pub fn read_text(path: &Path) -> Result<String> {
    io::read_to_string(decode_to_utf8(open_with_size_limit(path)?))
        .map_err(|error| Error::io(FileOperation::Read, path, error))
}

pub(crate) fn open_file(path: &Path) -> Result<File> {
    File::open(path).map_err(|error| Error::io(FileOperation::Read, path, error))
}

fn open_with_size_limit(path: &Path) -> Result<File> {
    let file = open_file(path)?;
    if file.metadata().is_ok_and(|metadata| metadata.len() > MAX_FILE_BYTES) {
        return Err(ErrorKind::FileTooLarge(path.into()).into());
    }
    Ok(file)
}

/// Transcodes `source` from the encoding of its byte-order mark, if it has one. Invalid UTF-8 passes through
/// unchanged, so that the caller can reject it.
pub(crate) fn decode_to_utf8(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}
