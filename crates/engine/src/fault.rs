//! The error of operators, which `?` makes from those of skep, Arrow and DataFusion alike.

use arrow::error::ArrowError;
use datafusion_common::DataFusionError;
use skep_base::Error;
use tokio::task::JoinError;

pub type Outcome<T> = Result<T, Fault>;

#[derive(Clone, Debug)]
pub struct Fault(Error);

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Fault(error)
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        fault.0
    }
}

impl From<ArrowError> for Fault {
    fn from(error: ArrowError) -> Self {
        Fault(match error {
            ArrowError::OffsetOverflowError(_) => {
                Error::execution("the arrays or maps of one batch of rows hold over 2^31 elements")
            }
            _ => Error::internal(error),
        })
    }
}

impl From<JoinError> for Fault {
    fn from(error: JoinError) -> Self {
        Fault(Error::internal(error))
    }
}

impl From<DataFusionError> for Fault {
    fn from(error: DataFusionError) -> Self {
        let ours = match error.find_root() {
            DataFusionError::External(cause) => cause.downcast_ref::<Error>().cloned(),
            _ => None,
        };
        Fault(ours.unwrap_or_else(|| Error::internal(error)))
    }
}

impl From<Fault> for DataFusionError {
    fn from(fault: Fault) -> Self {
        DataFusionError::External(Box::new(fault.0))
    }
}
