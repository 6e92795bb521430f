use ::parquet::basic::Compression;
use ::parquet::data_type::Int64Type;
use ::parquet::file::properties::WriterProperties;
use ::parquet::file::writer::SerializedFileWriter;
use ::parquet::schema::parser::parse_message_type;
use binary_readers::read_parquet;

use super::*;

const SCHEMA: &str = "message table {
    required int64 price (DECIMAL(10, 2));
    required int64 at (TIMESTAMP(NANOS, true));
    required int64 small (INTEGER(64, false));
    required int64 large (INTEGER(64, false));
    required group nested { required int64 share (DECIMAL(10, 1)); }
}";

fn write_parquet(compression: Compression) -> Result<Vec<u8>> {
    let properties = WriterProperties::builder().set_compression(compression).build();
    let mut writer =
        SerializedFileWriter::new(Vec::new(), parse_message_type(SCHEMA)?.into(), properties.into())?;
    let mut group = writer.next_row_group()?;
    for value in [-1234, 1_500_000_000, 7, -1, 15] {
        let mut column = group.next_column()?.context("no column")?;
        column.typed::<Int64Type>().write_batch(&[value], None, None)?;
        column.close()?;
    }
    group.close()?;
    Ok(writer.into_inner()?)
}

#[test]
fn values_survive_each_compression() -> Result<()> {
    let (gzip, zstd) = (Compression::GZIP(Default::default()), Compression::ZSTD(Default::default()));
    for compression in [Compression::SNAPPY, Compression::LZ4_RAW, gzip, zstd] {
        let bytes = write_parquet(compression)?;
        assert_error(read_parquet(bytes[..bytes.len() - 9].into()), "damaged");
        let table = read_parquet(bytes)?;
        let kinds: Vec<_> = table.columns.iter().map(|column| column.kind).collect();
        assert_eq!(kinds, [Kind::Number, Kind::Date, Kind::Integer, Kind::Text, Kind::Text]);
        let expected =
            row![-12.34, "1970-01-01T00:00:01.500Z", 7, "18446744073709551615", r#"{"share":1.5}"#];
        assert_eq!(collect_rows(&table)?, [expected]);
    }
    Ok(())
}
