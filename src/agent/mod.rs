//! The one loop. It is given a model, a prompt, tools and an event sink, and knows no interface or
//! provider. It is cancelled by being dropped.

mod budget;
mod context;
mod cut;
mod event;
mod gate;
mod gauge;
mod run;
mod summary;
mod terms;
mod tokens;
mod toolbox;

pub use budget::Budget;
pub use context::{Context, compact};
pub use event::{Event, Events};
pub use gate::{Decision, Gate};
pub use run::{Agent, Ending, close_open_calls, run_client_call};
pub use terms::Terms;
pub use toolbox::{Done, Toolbox, describe_tool};
