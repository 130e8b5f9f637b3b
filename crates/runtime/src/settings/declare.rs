//! The macros that declare settings.

/// Declares a section of settings as a struct. A field's doc comment is its help text.
///
/// ```text
/// settings! {
///     pub struct TitleSettings in "titles", inherits auto_titler_layers {
///         /// Evaluate the title after this many turns.
///         every_n_turns: u32 = 2, range(1, 100), variable("TITLE_TURNS");
///     }
/// }
/// ```
///
/// After the default come calls to the methods of
/// [`Definition`](crate::settings::Definition). `inherits` is optional, and names an
/// [`Inherit`](crate::settings::Inherit) function. After it, `all METHOD` calls one method on every definition.
#[macro_export]
macro_rules! settings {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident in $section:literal $(, inherits $inherit:path)? $(, all $shared:ident)? {
            $(
                $(#[doc = $help:literal])+
                $field:ident: $type:ty = $default:expr $(, $option:ident($($argument:expr),*))*;
            )+
        }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Debug)]
        $visibility struct $name {
            $($(#[doc = $help])+ pub $field: $type,)+
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)+ }
            }
        }

        impl $crate::settings::Settings for $name {
            fn section() -> $crate::settings::Section {
                let defaults = Self::default();
                $crate::settings::Section {
                    name: $section,
                    definitions: vec![$(
                        $crate::settings::Definition::new($section, stringify!($field), concat!($($help),+), &defaults.$field)
                            $(.$option($($argument),*))*,
                    )+]$(.into_iter().map($crate::settings::Definition::$shared).collect())?,
                    inherit: None $(.or(Some($inherit as $crate::settings::Inherit)))?,
                }
            }

            fn from_values(values: &[$crate::settings::Resolved]) -> Self {
                let defaults = Self::default();
                let mut values = values.iter();
                Self {
                    $($field: values
                        .next()
                        .and_then(|resolved| $crate::settings::SettingType::from_value(&resolved.value))
                        .unwrap_or(defaults.$field),)+
                }
            }
        }
    };
}

/// Declares an enum that a setting can take: `choice! { pub enum Mode { Off = "off", Auto = "auto" } }`.
#[macro_export]
macro_rules! choice {
    (
        $(#[$attribute:meta])*
        $visibility:vis enum $name:ident { $($(#[$variant_attribute:meta])* $variant:ident = $word:literal),+ $(,)? }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, ::serde::Serialize, ::serde::Deserialize)]
        $visibility enum $name {
            $($(#[$variant_attribute])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word,)+ }
            }
        }

        impl $crate::settings::SettingType for $name {
            const KIND: $crate::settings::Kind = $crate::settings::Kind::Choice(&[$($word),+]);
        }
    };
}
