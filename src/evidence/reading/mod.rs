//! Finding the numbers in prose, in English and the main European styles, and what each stands for.

mod digits;
mod layout;
mod notation;
mod role;
mod spelled;
mod words;
mod written;

pub(super) use digits::Style;
pub(super) use layout::{Sentence, sentences, start_of};
pub(super) use notation::Notation;
pub(super) use role::Role;
pub(super) use words::{add_scales, declared_scale, mentioned_scales};
pub(super) use written::{Written, read};
