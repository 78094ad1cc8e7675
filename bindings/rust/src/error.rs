use std::fmt;

use crate::sys;

/// Why a call failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The call has no right answer.
    InvalidArgument,
    /// It has one, but is past a limit or needs what is missing.
    Unsupported,
    /// An allocation failed.
    OutOfMemory,
}

/// A failed call, which has left its outputs untouched. It displays as a message that names the
/// cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// What a call returns.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// Why the call failed.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn invalid(message: String) -> Self {
        Self { kind: ErrorKind::InvalidArgument, message }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Makes a call that returns a status.
pub(crate) fn checked(call: impl FnOnce(&mut sys::respool_error) -> i32) -> Result<()> {
    let mut error = sys::respool_error::default();
    let kind = match call(&mut error) {
        sys::RESPOOL_OK => return Ok(()),
        sys::RESPOOL_UNSUPPORTED => ErrorKind::Unsupported,
        sys::RESPOOL_OUT_OF_MEMORY => ErrorKind::OutOfMemory,
        _ => ErrorKind::InvalidArgument,
    };
    // SAFETY: the library ends each message within the array.
    let message = unsafe { sys::to_str(error.message.as_ptr()) }.to_owned();
    Err(Error { kind, message })
}
