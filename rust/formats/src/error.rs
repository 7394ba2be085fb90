//! Why a file was refused. Each message completes "<file>: ".

use std::io;

use terrain_core::raster::RasterError;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the file is empty")]
    Empty,
    #[error("the file is cut short. Copy or export it again")]
    CutShort,
    #[error("there is not enough memory for it. Crop it or scale it down")]
    OutOfMemory,
    #[error(transparent)]
    Raster(#[from] RasterError),
    #[error("{0}")]
    Io(io::Error),
    #[error("{0}")]
    Invalid(String),
    #[error("the file is damaged: its decoder gave up")]
    DecoderPanicked,
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::CutShort,
            io::ErrorKind::OutOfMemory => Self::OutOfMemory,
            _ => Self::Io(error),
        }
    }
}

/// Returns [`Error::Invalid`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::error::Error::Invalid(format!($($message)*)))
    };
}
pub(crate) use refuse;
