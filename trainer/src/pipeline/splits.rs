//! A value for each split of a data set.

use std::ops::Index;

use anyhow::Result;
use records::table::Split;
use serde::{Deserialize, Serialize, Serializer};

#[derive(Serialize, Deserialize)]
pub struct BySplit<T> {
    pub train: T,
    pub validation: T,
    pub test: T,
}

/// For the two splits on which every figure is measured. A run folder keeps it as a list.
#[derive(Clone, Copy, Deserialize)]
pub struct HeldOut<T> {
    pub validation: T,
    pub test: T,
}

impl<T> BySplit<T> {
    pub fn map<'a, U>(&'a self, work: impl Fn(&'a T) -> U) -> BySplit<U> {
        BySplit {
            train: work(&self.train),
            validation: work(&self.validation),
            test: work(&self.test),
        }
    }

    pub fn try_map<'a, U>(
        &'a self,
        mut work: impl FnMut(&'a T) -> Result<U>,
    ) -> Result<BySplit<U>> {
        let train = work(&self.train)?;
        let HeldOut { validation, test } = HeldOut::try_each(|split| work(&self[split]))?;
        Ok(BySplit { train, validation, test })
    }

    pub fn all(&self) -> [&T; 3] {
        [&self.train, &self.validation, &self.test]
    }
}

impl<T> Index<Split> for BySplit<T> {
    type Output = T;

    fn index(&self, split: Split) -> &T {
        match split {
            Split::Train => &self.train,
            Split::Validation => &self.validation,
            Split::Test => &self.test,
        }
    }
}

impl<T> HeldOut<T> {
    pub fn try_each(mut work: impl FnMut(Split) -> Result<T>) -> Result<Self> {
        Ok(Self { validation: work(Split::Validation)?, test: work(Split::Test)? })
    }

    pub fn each(work: impl Fn(Split) -> T) -> Self {
        Self { validation: work(Split::Validation), test: work(Split::Test) }
    }
}

impl<T> Index<Split> for HeldOut<T> {
    type Output = T;

    fn index(&self, split: Split) -> &T {
        match split {
            Split::Train => panic!("the training split is not held out"),
            Split::Validation => &self.validation,
            Split::Test => &self.test,
        }
    }
}

impl<T: Serialize> Serialize for HeldOut<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        [&self.validation, &self.test].serialize(serializer)
    }
}
