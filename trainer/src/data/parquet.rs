//! Lays a Parquet file out as a table, with class numbers named as the Hugging Face hub names them.

use std::fs::File;

use anyhow::{Context, Result, bail};
use parquet::basic::Compression;
use parquet::file::metadata::FileMetaData;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use serde_json::Value;

use super::table::{Line, Table};

pub fn table(file: File) -> Result<Table> {
    let reader = SerializedFileReader::new(file).context("it is cut off, or is not Parquet")?;
    for chunk in reader.metadata().row_groups().iter().flat_map(|group| group.columns()) {
        check_compression(chunk.compression())?;
    }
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
        table.lines.push(Line { number, cells: cells.collect() });
    }
    Ok(table)
}

fn check_compression(compression: Compression) -> Result<()> {
    let name = match compression {
        Compression::UNCOMPRESSED | Compression::SNAPPY | Compression::ZSTD(_) => return Ok(()),
        Compression::GZIP(_) => "gzip",
        Compression::BROTLI(_) => "Brotli",
        Compression::LZO => "LZO",
        Compression::LZ4 | Compression::LZ4_RAW => "LZ4",
    };
    bail!("it is compressed with {name}; save it with Snappy or Zstandard, or uncompressed")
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

    use parquet::data_type::{ByteArrayType, Int64Type};
    use parquet::file::metadata::KeyValue;
    use parquet::file::writer::SerializedFileWriter;
    use parquet::schema::parser::parse_message_type;

    use super::super::ReadOptions;
    use super::*;

    #[test]
    fn the_hubs_class_names_are_used_and_withheld_labels_left_out() -> Result<()> {
        let file = tempfile::tempfile()?;
        let schema =
            parse_message_type("message m { required binary text (UTF8); required int64 label; }")?;
        let mut writer = SerializedFileWriter::new(&file, Arc::new(schema), Arc::default())?;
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
        writer.close()?;

        let reading = table(file.try_clone()?)?.into_reading("a", &ReadOptions::default())?;
        assert_eq!(reading.lines(), ["spam: win now", "ham: see you"]);
        assert_eq!(reading.notices[0], "In a, rows left out for having no label: 1 (row 3).");
        file.set_len(40)?;
        assert!(table(file).unwrap_err().to_string().contains("cut off"));
        Ok(())
    }

    #[test]
    fn other_compressions_are_refused_with_the_cure() {
        let error = check_compression(Compression::GZIP(Default::default())).unwrap_err();
        assert!(error.to_string().contains("with gzip; save it with Snappy or Zstandard"));
        assert!(check_compression(Compression::SNAPPY).is_ok());
    }
}
