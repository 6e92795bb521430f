use alala_types::ToolDescription;
use anyhow::{Context, Result, ensure};
use async_trait::async_trait;
use serde_json::{Value, json};

use super::charting;
use super::offer::Room;
use super::ranking::rank;
use super::{Attendant, SourceTools, Turn, proposing};
use crate::agent::{Done, Event, Events, Toolbox, describe_tool};
use crate::plugin::{Catalogue, Registered, same_name};
use crate::record::{Entry, Proposal, Transcript, UserMessage};
use crate::store::Conversation;

const ANSWER_WITHOUT_API: &str = "answer_without_api";
const LOAD_PLUGIN: &str = "load_plugin";

/// How a tool ended the turn.
pub(super) enum Conclusion {
    Answer(String),
    Proposal(Box<Proposal>),
}

/// The offered plugins' tools, and the host's own, none of which has an outside effect.
pub(super) struct Tools<'a> {
    sources: SourceTools<'a>,
    events: &'a dyn Events,
    model: &'a str,
    user: &'a dyn Attendant,
    catalogue: &'a Catalogue,
    enabled: Vec<&'a Registered>,
    /// Those that the question cannot do without.
    needed: Vec<&'a Registered>,
    room: Room,
    pub conclusion: Option<Conclusion>,
}

impl<'a> Tools<'a> {
    pub fn new(turn: &Turn<'a>, catalogue: &'a Catalogue, conversation: &mut Conversation) -> Result<Self> {
        let (Turn { services, events, model, .. }, window) = (*turn, turn.model.context_window());
        let transcript = conversation.transcript();
        let enabled: Vec<_> = catalogue.plugins.iter().filter(|plugin| plugin.enabled).collect();
        let (room, question) = (Room::in_window(window), question(transcript));
        let has_address = question.contains("://") || question.contains("www.");
        let needed =
            [transcript.attachments().next().map(|_| "files"), has_address.then_some("web"), turn.just_built];
        let needed: Vec<_> =
            enabled.iter().copied().filter(|plugin| needed.contains(&Some(&plugin.name))).collect();
        let chosen = room.choose(&enabled, question, transcript.offered(), &needed);
        // Numbers run to two characters a token, so this is at most a third of the window.
        let result_characters = services.config.limits.result_characters.get().min(window / 3 * 2);
        let mut tools = Self {
            sources: SourceTools::new(services, turn.gate, transcript, result_characters),
            events,
            model: model.name(),
            user: turn.gate,
            catalogue,
            enabled,
            needed,
            room,
            conclusion: None,
        };
        tools.offer(&chosen, conversation)?;
        Ok(tools)
    }

    fn offer(&mut self, chosen: &[&Registered], conversation: &mut Conversation) -> Result<()> {
        let others = self.enabled.len() - chosen.len();
        let own = [charting::tool(), answer_without_api(), proposing::tool()]
            .into_iter()
            .chain((others > 0).then(|| load_plugin(others)));
        self.sources.offer(chosen, own, self.events);

        let names: Vec<_> = self.sources.plugins().iter().map(|plugin| plugin.name().to_owned()).collect();
        if conversation.transcript().offered() != Some(&names) {
            conversation.append(Entry::Offered(names))?;
        }
        Ok(())
    }

    fn load(&mut self, query: &str, conversation: &mut Conversation) -> Result<Done> {
        let is_on = |plugin: &&Registered| self.sources.plugins().iter().any(|on| on.name() == plugin.name);
        let (on, off): (Vec<_>, Vec<_>) = self.enabled.iter().copied().partition(is_on);
        let named = self.enabled.iter().copied().find(|plugin| same_name(&plugin.name, query));
        let matches =
            rank(query, &off).into_iter().filter(|(score, _)| *score > 0.0).map(|(_, plugin)| plugin);
        let mut matches =
            named.into_iter().chain(matches.filter(|it| named.is_none_or(|named| named.name != it.name)));
        let best = matches.next().with_context(|| {
            let names: Vec<_> = off.iter().take(50).map(|plugin| plugin.name.as_str()).collect();
            format!("no plugin matches. {} are not loaded, such as: {}", off.len(), names.join(", "))
        })?;
        let others: String = matches
            .take(5)
            .map(|it| format!("\nAlso matching: {}: {}", it.name, it.listing.description))
            .collect();
        self.offer(&self.room.fill(&[best], on.into_iter()), conversation)?;
        ensure!(
            self.sources.plugins().iter().any(|on| on.name() == best.name),
            "the plugin {} is broken",
            best.name
        );
        Ok(Done::text(format!(
            "Loaded {}. You can now call {}.{others}",
            best.name,
            best.listing.tools.join(", ")
        )))
    }

    fn propose(&mut self, arguments: Value, conversation: &mut Conversation) -> Result<Done> {
        let proposal = proposing::propose(arguments, self.catalogue, conversation, self.model)?;
        Ok(self.conclude(
            Conclusion::Proposal(proposal.into()),
            "The user will decide. Nothing is built or fetched yet.",
        ))
    }

    fn conclude(&mut self, conclusion: Conclusion, text: &str) -> Done {
        self.conclusion = Some(conclusion);
        Done { ends_run: true, ..Done::text(text) }
    }
}

#[async_trait]
impl Toolbox for Tools<'_> {
    fn offered(&self) -> &[ToolDescription] {
        self.sources.offered()
    }

    fn find(&self, tool: &str) -> Option<&ToolDescription> {
        self.sources.find(tool)
    }

    fn needs_consent(&self, tool: &str, arguments: &Value, transcript: &Transcript) -> bool {
        self.sources.needs_consent(tool, arguments, transcript)
    }

    fn narrow(&mut self, window: u32, conversation: &mut Conversation) -> Result<()> {
        self.room = Room::in_window(window);
        let chosen = self.room.choose(&self.enabled, question(conversation.transcript()), None, &self.needed);
        self.offer(&chosen, conversation)
    }

    fn after_calls(&mut self, conversation: &mut Conversation) -> Result<()> {
        for text in self.user.take_typed() {
            self.events.emit(Event::Steered(&text));
            conversation.append(Entry::User(UserMessage { text, steers: true, ..UserMessage::default() }))?;
        }
        Ok(())
    }

    async fn run(&mut self, tool: &str, arguments: Value, conversation: &mut Conversation) -> Result<Done> {
        let text = |name: &str| arguments[name].as_str().unwrap_or_default();
        match tool {
            ANSWER_WITHOUT_API => {
                ensure!(!text("answer").trim().is_empty(), "the answer is empty");
                Ok(self.conclude(Conclusion::Answer(text("answer").to_owned()), "The user has your answer."))
            }
            LOAD_PLUGIN => self.load(text("query"), conversation),
            charting::NAME => charting::show(arguments, conversation),
            proposing::NAME => self.propose(arguments, conversation),
            _ => self.sources.run(tool, arguments, conversation).await,
        }
    }
}

fn question(transcript: &Transcript) -> &str {
    transcript.user_messages().next_back().map_or("", |message| &message.text)
}

fn answer_without_api() -> ToolDescription {
    let description = "Reply to a message that needs no source. Never for facts or figures.";
    let properties = json!({"answer": {"type": "string"}});
    describe_tool(
        ANSWER_WITHOUT_API,
        json!({"description": description, "properties": properties, "required": ["answer"]}),
    )
}

fn load_plugin(others: usize) -> ToolDescription {
    let description = format!(
        "Find and turn on one of {others} more installed plugins. Try it before {}.",
        proposing::NAME
    );
    let properties =
        json!({"query": {"type": "string", "description": "A plugin's name, or words for the data needed"}});
    describe_tool(
        LOAD_PLUGIN,
        json!({"description": description, "properties": properties, "required": ["query"]}),
    )
}
