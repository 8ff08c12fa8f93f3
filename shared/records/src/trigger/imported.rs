//! Someone else's trigger, known only from the texts that carry it.

use super::{Kind, Text};

pub static KIND: Kind = Kind {
    title: "Imported",
    description: "came with the data",
    text: Text::DataName,
    once: true,
    edit: |site| site.unchanged(),
};
