//! Lesson files: read, and written out for students.

#![no_main]

use laglab_sim::course::lesson::{Lesson, students_copy};
use laglab_sim::settings::no_files;
use libfuzzer_sys::fuzz_target;

fuzz_target!(|bytes: &[u8]| {
    let read = |bytes: &[u8]| Lesson::from_ron(bytes, &laglab_fuzz::vocabulary(), &mut no_files);
    if let Ok(lesson) = read(bytes)
        && let Ok(copy) = students_copy(bytes, &lesson)
        && let Ok(copy) = read(copy.as_bytes())
    {
        assert!(copy.steps.iter().all(|step| !step.has_solution()));
    }
});
