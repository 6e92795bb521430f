//! Runs content streams.

use hayro_font::hayro_syntax::content::UntypedIter;
use hayro_font::hayro_syntax::object::{Dict, Name, Object, Stream};
use hayro_font::hayro_syntax::page::{Page, Resources};
use hayro_font::kurbo::{Affine, Point};

use super::paths::{ColorId, Path};
use super::text_state::TextState;
use super::{FontLoader, PageContent};

/// A form XObject may draw other forms, or itself.
const MAX_FORM_DEPTH: usize = 12;
const MAX_FORM_COUNT: usize = 10_000;
const MAX_SAVED_STATE_COUNT: usize = 1_000;

pub struct Interpreter<'f, 'a> {
    pub fonts: &'f mut FontLoader<'a>,
    pub content: PageContent,
    path: Path,
    form_count: usize,
}

#[derive(Clone)]
pub struct GraphicsState<'a> {
    transform: Affine,
    /// `None` is white.
    fill_color: Option<ColorId>,
    text: TextState<'a>,
}

impl GraphicsState<'_> {
    pub fn new(transform: Affine) -> Self {
        Self { transform, fill_color: Some(0), text: TextState::default() }
    }
}

impl<'f, 'a> Interpreter<'f, 'a> {
    pub fn new(fonts: &'f mut FontLoader<'a>) -> Self {
        Self { fonts, content: PageContent::default(), path: Path::default(), form_count: 0 }
    }

    pub fn run_page(&mut self, page: &Page<'a>, transform: Affine) {
        self.run_stream(
            page.page_stream().unwrap_or_default(),
            page.resources(),
            GraphicsState::new(transform),
            0,
        );
    }

    pub fn run_form(
        &mut self,
        form: &Stream<'a>,
        outer: &Resources<'a>,
        mut state: GraphicsState<'a>,
        depth: usize,
    ) {
        if depth <= MAX_FORM_DEPTH
            && self.form_count < MAX_FORM_COUNT
            && let Ok(stream) = form.decoded()
        {
            self.form_count += 1;
            state.transform *= get_form_matrix(form);
            let resources = form.dict().get::<Dict>("Resources").map(Resources::new);
            self.run_stream(&stream, resources.as_ref().unwrap_or(outer), state, depth);
        }
    }

    fn run_stream(
        &mut self,
        stream: &[u8],
        resources: &Resources<'a>,
        mut state: GraphicsState<'a>,
        depth: usize,
    ) {
        let (mut instructions, mut saved_states, mut numbers) =
            (UntypedIter::new(stream), Vec::new(), Vec::new());
        while let Some(instruction) = instructions.next() {
            numbers.clear();
            numbers.extend(instruction.operands().filter_map(|operand| match operand {
                Object::Number(number) => Some(number.as_f64()),
                _ => None,
            }));
            match (&**instruction.operator, &numbers[..], instruction.operands().next()) {
                (b"q", ..) if saved_states.len() < MAX_SAVED_STATE_COUNT => saved_states.push(state.clone()),
                (b"Q", ..) => state = saved_states.pop().unwrap_or(state),
                (b"cm", &[a, b, c, d, e, f], _) => state.transform *= Affine::new([a, b, c, d, e, f]),
                (b"g" | b"rg" | b"k" | b"sc" | b"scn", components, _) => {
                    state.fill_color = hash_color(components)
                }
                (b"Tf", &[size], Some(Object::Name(name))) => {
                    state.text.font = self.fonts.load_resource(&resources.fonts, name);
                    state.text.font_size = size;
                }
                (b"Tj" | b"TJ", _, operand) => self.show_text(operand, &mut state),
                (b"T*" | b"'" | b"\"", spacings, _) => {
                    if let &[word_spacing, character_spacing] = spacings {
                        (state.text.word_spacing, state.text.character_spacing) =
                            (word_spacing, character_spacing);
                    }
                    state.text.move_line(0.0, -state.text.leading);
                    self.show_text(instruction.operands().last(), &mut state);
                }
                (b"Do", _, Some(Object::Name(name))) => {
                    if let Some(object) = resources.get_x_object(name)
                        && object
                            .dict()
                            .get::<Name>("Subtype")
                            .is_some_and(|subtype| subtype.as_str() == "Form")
                    {
                        self.run_form(&object, resources, state.clone(), depth + 1);
                    }
                }
                (operator @ [b'B' | b'T', _], numbers, _) if operator != b"B*" => {
                    run_text_state_operator(operator, numbers, &mut state.text);
                }
                (operator, numbers, _) => self.run_path_operator(operator, numbers, &state),
            }
        }
    }

    fn run_path_operator(&mut self, operator: &[u8], numbers: &[f64], state: &GraphicsState) {
        let map_point = |x, y| state.transform * Point::new(x, y);
        match (operator, numbers) {
            (b"m", &[x, y]) => self.path.move_to(map_point(x, y)),
            (b"l" | b"c" | b"v" | b"y", &[.., x, y]) => self.path.line_to(map_point(x, y)),
            (b"h", _) => self.path.close(),
            (b"re", &[x, y, width, height]) => {
                self.path.move_to(map_point(x, y));
                for (x, y) in [(x + width, y), (x + width, y + height), (x, y + height), (x, y)] {
                    self.path.line_to(map_point(x, y));
                }
            }
            (b"S" | b"s" | b"f" | b"F" | b"f*" | b"B" | b"B*" | b"b" | b"b*" | b"n", _) => {
                if matches!(operator[0], b's' | b'b') {
                    self.path.close();
                }
                if matches!(operator[0], b'f' | b'F' | b'b' | b'B') {
                    self.path.fill(state.fill_color, &mut self.content.shapes);
                }
                if matches!(operator[0], b's' | b'S' | b'b' | b'B') {
                    self.path.stroke(&mut self.content.shapes);
                }
                self.path.clear();
            }
            _ => {}
        }
    }

    fn show_text(&mut self, operand: Option<&Object>, state: &mut GraphicsState<'a>) {
        let glyphs = &mut self.content.glyphs;
        match operand {
            Some(Object::String(string)) => {
                state.text.show_string(string.as_bytes(), state.transform, glyphs)
            }
            Some(Object::Array(parts)) => parts.iter::<Object>().for_each(|part| match part {
                Object::String(string) => state.text.show_string(string.as_bytes(), state.transform, glyphs),
                Object::Number(adjustment) => state.text.adjust_position(adjustment.as_f64()),
                _ => {}
            }),
            _ => {}
        }
    }
}

pub fn get_form_matrix(form: &Stream) -> Affine {
    form.dict().get::<[f64; 6]>("Matrix").map_or(Affine::IDENTITY, Affine::new)
}

fn run_text_state_operator(operator: &[u8], numbers: &[f64], state: &mut TextState) {
    match (operator, numbers) {
        (b"BT", _) => state.start_line(Affine::IDENTITY),
        (b"Tm", &[a, b, c, d, e, f]) => state.start_line(Affine::new([a, b, c, d, e, f])),
        (b"Td", &[x, y]) => state.move_line(x, y),
        (b"TD", &[x, y]) => {
            state.leading = -y;
            state.move_line(x, y);
        }
        (b"Tc", &[spacing]) => state.character_spacing = spacing,
        (b"Tw", &[spacing]) => state.word_spacing = spacing,
        (b"Tz", &[percent]) => state.horizontal_scale = Some(percent / 100.0),
        (b"TL", &[leading]) => state.leading = leading,
        (b"Ts", &[rise]) => state.rise = rise,
        (b"Tr", &[mode]) => state.is_stroked = mode == 2.0,
        _ => {}
    }
}

/// Returns `None` for white in a gray, RGB or CMYK colour space.
fn hash_color(components: &[f64]) -> Option<ColorId> {
    let is_white = matches!(components, [1.0] | [1.0, 1.0, 1.0] | [0.0, 0.0, 0.0, 0.0]);
    (!is_white).then(|| {
        components.iter().fold(0, |hash, component| hash << 8 | u64::from((component * 255.0) as u8))
    })
}
