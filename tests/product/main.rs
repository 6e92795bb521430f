//! The real binary, against a scripted model and servers on loopback. One test crate links once.

mod approving;
mod asking;
mod attachments;
mod authoring;
mod building;
mod cases;
mod charts;
mod checking;
mod doctor;
mod fetching;
mod guide;
mod history;
mod interrupting;
mod keys;
mod managing;
mod packs;
mod python;
mod recording;
mod sandbox;
mod structure;
mod support;
mod terminal;
mod tour;
mod trust;
mod wikipedia;
