//! The properties that a node's `preset` sets together.

/// Declares `Form`, which has the node's properties of these names. `PRESETS` lists some.
macro_rules! form {
    ($node:ident; $($name:ident: $type:ty),* $(,)?) => {
        /// The node's properties of these names, as they were typed.
        #[derive(Clone, Copy, PartialEq)]
        pub struct Form {
            $(pub $name: $type),*
        }

        impl Form {
            pub fn of(node: &$node) -> Self {
                Self { $($name: node.$name),* }
            }

            /// `custom` is the number that stands for none of them.
            pub fn apply(preset: i32, custom: i32, node: &mut $node) {
                match PRESETS.iter().find(|it| it.0 == preset) {
                    Some((_, form)) => { $(node.$name = form.$name;)* }
                    None if preset == custom => {}
                    None => godot_error!(
                        "{}.preset is {preset}, but must be a PRESET_ constant.",
                        stringify!($node)
                    ),
                }
            }

            /// The constant of the first preset that `matches`.
            pub fn find(matches: impl Fn(Self) -> bool) -> Option<i32> {
                PRESETS.iter().find(|it| matches(it.1)).map(|it| it.0)
            }

            /// The inspector asks for these, so that undoing a preset brings back what it replaced.
            pub fn linked_to(property: &GString) -> PackedStringArray {
                let names = [$(stringify!($name)),*].into_iter();
                names.filter(|_| *property == "preset").map(GString::from).collect()
            }
        }
    };
}
pub(crate) use form;

/// Reads a number of a form, or else that of `$fallback`.
macro_rules! number {
    ($problems:expr, $form:ident . $name:ident, $allowed:expr, $fallback:expr) => {
        $problems.number(
            stringify!($name),
            $form.$name as f64,
            $allowed,
            $fallback.$name as f64,
        ) as f32
    };
}
pub(crate) use number;
