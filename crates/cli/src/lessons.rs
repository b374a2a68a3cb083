//! `joinscope lessons`.

use std::path::Path;
use std::process::ExitCode;
use std::{fs, io};

use joinscope_lessons::Course;
use joinscope_trace::units::count_of;

use crate::check::{in_parallel, print_faults};

pub fn run(folder: &Path) -> io::Result<ExitCode> {
    let about = |path: &Path, error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", path.display()));
    let entries = fs::read_dir(folder).map_err(|error| about(folder, error))?;
    let paths = entries.flatten().map(|entry| entry.path());
    let is_lesson = |path: &Path| path.extension().is_some_and(|ending| ending == "md") && !path.ends_with("README.md");
    let course = match Course::read(paths.filter(|path| is_lesson(path)).collect()) {
        Ok(course) if course.lesson_count() == 0 => return Err(about(folder, io::Error::other("no .md file is here"))),
        Ok(course) => course,
        Err((path, fault)) => {
            print_faults(&path, &[fault]);
            return Ok(ExitCode::FAILURE);
        }
    };
    let places: Vec<_> = (0..course.lesson_count()).collect();
    let lessons = in_parallel(&places, |&place| course.build(place))?;
    for file in lessons.iter().flat_map(|lesson| &lesson.files).chain([&course.index()]) {
        let path = folder.join(&file.name);
        fs::write(&path, &file.html).map_err(|error| about(&path, error))?;
    }
    lessons.iter().for_each(|lesson| print_faults(&lesson.source, &lesson.faults));
    let faulty = lessons.iter().filter(|lesson| !lesson.faults.is_empty()).count() as u64;
    if faulty > 0 {
        eprintln!(
            "Faults in {}. The pages were written to look at, and are not fit to publish.",
            count_of(faulty, "lesson")
        );
        return Ok(ExitCode::FAILURE);
    }
    println!("Built {} in {}", count_of(lessons.len() as u64, "lesson"), folder.display());
    Ok(ExitCode::SUCCESS)
}
