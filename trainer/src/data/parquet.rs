//! Parquet files: as a table, with class numbers named as the Hugging Face hub names them; and copied.

use anyhow::{Context, Result};
use parquet::basic::Compression;
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::file::metadata::FileMetaData;
use parquet::file::properties::WriterProperties;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::record::Field;
use records::table::{Line, Table};
use serde_json::Value;

pub fn table(file: Vec<u8>) -> Result<Table> {
    let file = bytes::Bytes::from(file);
    let reader = SerializedFileReader::new(file).context("it is cut off, or is not Parquet")?;
    let metadata = reader.metadata().file_metadata();
    let mut table = Table::new("row");
    table.how.push("Parquet".to_owned());
    table.names = metadata.schema().get_fields().iter().map(|f| f.name().to_owned()).collect();
    let features = hub_features(metadata).unwrap_or_default();
    // A column of lists describes its members under "feature".
    let features =
        table.names.iter().map(|name| features[name].get("feature").unwrap_or(&features[name]));
    let classes: Vec<_> = features.map(|feature| feature["names"].as_array()).collect();

    for (number, row) in (1..).zip(reader.get_row_iter(None)?) {
        let row = row.with_context(|| format!("row {number} cannot be decoded"))?;
        for (column, (_, field)) in row.get_column_iter().enumerate() {
            if matches!(field, Field::ListInternal(list) if list.len() > 1) {
                table.lists.insert((number, column));
            }
        }
        let cells = std::iter::zip(row.into_columns(), &classes).map(|((_, field), classes)| {
            let cell = cell(field);
            match classes {
                Some(names) => class_name(cell, names),
                None => cell,
            }
        });
        table.lines.push(Line::new(number, &Vec::from_iter(cells)));
    }
    Ok(table)
}

/// The file without some rows, which count from 0. Its schema and its metadata stay.
pub fn without_rows(file: Vec<u8>, is_removed: &dyn Fn(usize) -> bool) -> Result<Vec<u8>> {
    let reader = SerializedFileReader::new(bytes::Bytes::from(file))?;
    let metadata = reader.metadata().file_metadata();
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_key_value_metadata(metadata.key_value_metadata().cloned());
    let schema = metadata.schema_descr().root_schema_ptr();
    let (mut writer, mut before) =
        (SerializedFileWriter::new(Vec::new(), schema, properties.build().into())?, 0);
    for group in 0..reader.num_row_groups() {
        let (group, mut copy) = (reader.get_row_group(group)?, writer.next_row_group()?);
        let rows = before..before + usize::try_from(group.metadata().num_rows())?;
        for column in 0..group.num_columns() {
            let mut out = copy.next_column()?.context("it has more columns than its schema")?;
            let (to, removed) = (&mut out, rows.clone().map(is_removed));
            match group.get_column_reader(column)? {
                ColumnReader::BoolColumnReader(from) => copy_column(from, to, removed),
                ColumnReader::Int32ColumnReader(from) => copy_column(from, to, removed),
                ColumnReader::Int64ColumnReader(from) => copy_column(from, to, removed),
                ColumnReader::Int96ColumnReader(from) => copy_column(from, to, removed),
                ColumnReader::FloatColumnReader(from) => copy_column(from, to, removed),
                ColumnReader::DoubleColumnReader(from) => copy_column(from, to, removed),
                ColumnReader::ByteArrayColumnReader(from) => copy_column(from, to, removed),
                ColumnReader::FixedLenByteArrayColumnReader(from) => copy_column(from, to, removed),
            }?;
            out.close()?;
        }
        copy.close()?;
        before = rows.end;
    }
    Ok(writer.into_inner()?)
}

fn copy_column<T: DataType>(
    mut from: ColumnReaderImpl<T>,
    to: &mut SerializedColumnWriter,
    removed: impl Iterator<Item = bool>,
) -> Result<()> {
    for is_removed in removed {
        let (mut values, [mut defined, mut repeated]) = (vec![], [vec![], vec![]]);
        from.read_records(1, Some(&mut defined), Some(&mut repeated), &mut values)?;
        if !is_removed {
            // A column that is never null, or never a list, has no such levels.
            let [defined, repeated] = [&defined[..], &repeated]
                .map(|levels| Some(levels).filter(|levels| !levels.is_empty()));
            to.typed::<T>().write_batch(&values, defined, repeated)?;
        }
    }
    Ok(())
}

fn hub_features(metadata: &FileMetaData) -> Option<Value> {
    let entry = metadata.key_value_metadata()?.iter().find(|entry| entry.key == "huggingface")?;
    let description: Value = serde_json::from_str(entry.value.as_ref()?).ok()?;
    description.pointer("/info/features").cloned()
}

fn class_name(cell: String, names: &[Value]) -> String {
    // The hub marks a withheld label, as in GLUE's test splits, with -1.
    if cell == "-1" {
        return String::new();
    }
    let name = cell.parse().ok().and_then(|class: usize| names.get(class)?.as_str());
    name.map_or(cell, str::to_owned)
}

fn cell(field: Field) -> String {
    match field {
        Field::Str(text) => text,
        Field::Bytes(bytes) => bytes.as_utf8().unwrap_or_default().to_owned(),
        Field::ListInternal(list) if list.len() == 1 => cell(list.elements()[0].clone()),
        Field::Null | Field::Group(_) | Field::ListInternal(_) | Field::MapInternal(_) => {
            String::new()
        }
        scalar => scalar.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use parquet::basic::Compression;
    use parquet::data_type::{ByteArrayType, Int64Type};
    use parquet::file::metadata::KeyValue;
    use parquet::file::properties::WriterProperties;
    use parquet::file::writer::SerializedFileWriter;
    use parquet::schema::parser::parse_message_type;

    use super::super::ReadOptions;
    use super::*;

    fn written(codec: Compression) -> Result<Vec<u8>> {
        let schema =
            parse_message_type("message m { required binary text (UTF8); required int64 label; }")?;
        let properties = WriterProperties::builder().set_compression(codec).build();
        let mut writer =
            SerializedFileWriter::new(Vec::new(), Arc::new(schema), properties.into())?;
        let features = r#"{"info":{"features":{"label":{"names":["ham","spam"]}}}}"#;
        writer.append_key_value_metadata(KeyValue::new("huggingface".into(), features.to_owned()));
        let mut group = writer.next_row_group()?;
        let mut column = group.next_column()?.unwrap();
        let texts = ["win now", "see you", "who knows"].map(Into::into);
        column.typed::<ByteArrayType>().write_batch(&texts, None, None)?;
        column.close()?;
        let mut column = group.next_column()?.unwrap();
        column.typed::<Int64Type>().write_batch(&[1, 0, -1], None, None)?;
        column.close()?;
        group.close()?;
        Ok(writer.into_inner()?)
    }

    #[test]
    fn in_every_codec_the_hubs_class_names_are_used_and_withheld_labels_left_out() -> Result<()> {
        for codec in ["uncompressed", "snappy", "zstd(1)", "gzip(6)", "brotli(1)", "lz4", "lz4_raw"]
        {
            let file = written(codec.parse()?)?;
            let reading = table(file.clone())?.into_reading("a", &ReadOptions::default())?;
            assert_eq!(reading.lines(), ["spam: win now", "ham: see you"], "{codec}");
            assert_eq!(reading.notices[0], "In a, rows left out for having no label: 1 (row 3).");
            assert!(table(file[..40].into()).unwrap_err().to_string().contains("cut off"));
        }
        Ok(())
    }

    #[test]
    fn a_copy_without_some_rows_keeps_the_others_and_the_class_names() -> Result<()> {
        let copy = without_rows(written(Compression::UNCOMPRESSED)?, &|row| row == 0)?;
        let reading = table(copy)?.into_reading("a", &ReadOptions::default())?;
        assert_eq!(reading.lines(), ["ham: see you"]);
        assert_eq!(reading.notices[0], "In a, rows left out for having no label: 1 (row 2).");
        Ok(())
    }
}
