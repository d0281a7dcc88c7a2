//! The window. Panels read the recording at the cursor and return what the user asked for.

mod icons;
mod widgets;
