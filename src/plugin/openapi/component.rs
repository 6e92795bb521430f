//! Writes a list of operations into the prebuilt module of `plugins/openapi`. As part of the
//! component, the list is covered by the digest that an install pins.

use alala_types::openapi::Api;
use anyhow::{Context, Result};
use wasm_encoder::reencode::{self, Reencode};
use wasm_encoder::{ConstExpr, DataSection, MemoryType, Module};
use wasmparser::{DataSectionReader, Operator, Parser, Payload};

use crate::plugin::Package;

const GENERIC: &[u8] = include_bytes!("../../../bundled/openapi.wasm");
/// An exported global with the address of two words: the list's start and length.
const SPAN: &str = "ALALA_OPERATIONS";
const PAGE: usize = 64 << 10;

/// Whether a plugin has no code of its own. Any code could claim that, so it must not excuse what a model wrote.
pub fn is_converted(package: &Package) -> bool {
    Parser::new(0).parse_all(&package.component).flatten().any(|payload| match payload {
        Payload::ExportSection(exports) => exports.into_iter().flatten().any(|export| export.name == SPAN),
        _ => false,
    })
}

pub fn running(api: &Api) -> Result<Vec<u8>> {
    let span = span_address()?.context("the generic module is damaged; install Alala again")?;
    let (mut module, mut patch) = (Module::new(), Patch { json: serde_json::to_vec(api)?, span, start: 0 });
    patch.parse_core_module(&mut module, Parser::new(0), GENERIC)?;
    Ok(module.finish())
}

fn span_address() -> Result<Option<i32>> {
    let (mut globals, mut index) = (Vec::new(), None);
    for payload in Parser::new(0).parse_all(GENERIC) {
        match payload? {
            Payload::GlobalSection(section) => globals = section.into_iter().collect::<Result<_, _>>()?,
            Payload::ExportSection(section) => {
                index = section.into_iter().flatten().find(|it| it.name == SPAN).map(|it| it.index as usize);
            }
            _ => {}
        }
    }
    let value = index.and_then(|index| globals.get(index)?.init_expr.get_operators_reader().read().ok());
    Ok(if let Some(Operator::I32Const { value }) = value { Some(value) } else { None })
}

/// Puts the list in new pages after the module's own memory. Its allocator grows past them.
struct Patch {
    json: Vec<u8>,
    span: i32,
    start: i32,
}

impl Reencode for Patch {
    type Error = std::convert::Infallible;

    fn memory_type(&mut self, memory: wasmparser::MemoryType) -> Result<MemoryType, reencode::Error> {
        self.start = (memory.initial as usize * PAGE) as i32;
        let minimum = memory.initial + self.json.len().div_ceil(PAGE) as u64;
        Ok(MemoryType { minimum, ..reencode::utils::memory_type(self, memory) })
    }

    fn data_count(&mut self, count: u32) -> Result<u32, reencode::Error> {
        Ok(count + 2)
    }

    fn parse_data_section(
        &mut self,
        data: &mut DataSection,
        own: DataSectionReader,
    ) -> Result<(), reencode::Error> {
        reencode::utils::parse_data_section(self, data, own)?;
        let span = [self.start, self.json.len() as i32].map(i32::to_le_bytes).concat();
        data.active(0, &ConstExpr::i32_const(self.span), span);
        data.active(0, &ConstExpr::i32_const(self.start), self.json.iter().copied());
        Ok(())
    }
}
