//! A shared recipe that can be compared, so that the same expression written twice is known to be the same.

use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
#[serde(bound(deserialize = "Box<T>: Deserialize<'de>"))]
pub struct Recipe<T: ?Sized>(pub Arc<T>);

impl<T: ?Sized> Clone for Recipe<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: ?Sized> Deref for Recipe<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: ?Sized + Serialize> PartialEq for Recipe<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || matches!((postcard::to_stdvec(self), postcard::to_stdvec(other)), (Ok(one), Ok(two)) if one == two)
    }
}
