//! Decompression of `.gz` files.

use std::io::{self, ErrorKind, Read};

use flate2::read::MultiGzDecoder;

/// Decompresses every member of a gzip stream. Its errors name the format, which flate2's do not.
pub(crate) struct GzipReader<R>(MultiGzDecoder<R>);

impl<R: Read> GzipReader<R> {
    pub(crate) fn new(source: R) -> Self {
        Self(MultiGzDecoder::new(source))
    }
}

impl<R: Read> Read for GzipReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| {
            let message = match error.kind() {
                ErrorKind::UnexpectedEof => "the gzip data is truncated".into(),
                ErrorKind::InvalidInput => format!("the data is not valid gzip: {error}"),
                _ => return error,
            };
            io::Error::new(ErrorKind::InvalidData, message)
        })
    }
}
