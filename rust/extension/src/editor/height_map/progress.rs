//! Reads a file on another thread while a bar shows how far it has come.
//!
//! An import holds the main thread, and the editor's own dialog moves only between files. Nodes
//! do not redraw meanwhile, so the bar is drawn straight through the rendering server.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use godot::classes::{Control, DisplayServer, EditorInterface, FileAccess, RenderingServer};
use godot::prelude::*;
use terrain_formats::{Error, Files, Loaded, Options, Result, Source, split_path};

use crate::resources::height_map::files::GodotFiles;

/// A file that is read within one interval shows no bar.
const REDRAW_INTERVAL: Duration = Duration::from_millis(150);

pub fn load(path: &str, options: &Options) -> Result<Loaded> {
    let sources = terrain_formats::sources(&GodotFiles, path);
    let total: i64 = sources.iter().map(FileAccess::get_size).sum();
    let files = &CountingFiles::default();
    let (sender, receiver) = mpsc::channel();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            sender
                .send(terrain_formats::load(files, path, options))
                .ok()
        });
        let mut bar = None;
        loop {
            match receiver.recv_timeout(REDRAW_INTERVAL) {
                Ok(loaded) => return loaded,
                Err(RecvTimeoutError::Disconnected) => return Err(Error::DecoderPanicked),
                Err(RecvTimeoutError::Timeout) => {}
            }
            if let Some(bar) = bar.get_or_insert_with(Bar::new) {
                let share = files.bytes_read.load(Ordering::Relaxed) as f32 / total.max(1) as f32;
                bar.draw(split_path(path).1, share.min(1.0));
            }
        }
    })
}

#[derive(Default)]
struct CountingFiles {
    bytes_read: AtomicU64,
}

struct CountingSource<'a>(Box<dyn Source + 'a>, &'a AtomicU64);

impl Files for CountingFiles {
    fn open(&self, path: &str) -> io::Result<Box<dyn Source + '_>> {
        Ok(Box::new(CountingSource(
            GodotFiles.open(path)?,
            &self.bytes_read,
        )))
    }

    fn list(&self, folder: &str) -> Vec<String> {
        GodotFiles.list(folder)
    }
}

impl Read for CountingSource<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}

impl Seek for CountingSource<'_> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.0.seek(position)
    }
}

struct Bar {
    editor: Gd<Control>,
    item: Rid,
}

impl Bar {
    /// `None` where there is no window to draw in.
    fn new() -> Option<Self> {
        if !DisplayServer::singleton().window_can_draw() {
            return None;
        }
        let editor = EditorInterface::singleton().get_base_control()?;
        let mut server = RenderingServer::singleton();
        let item = server.canvas_item_create();
        server.canvas_item_set_parent(item, editor.get_canvas_item());
        server.canvas_item_set_z_index(item, RenderingServer::CANVAS_ITEM_Z_MAX);
        Some(Self { editor, item })
    }

    fn draw(&self, name: &str, share: f32) {
        let (editor, item) = (&self.editor, self.item);
        let scale = EditorInterface::singleton().get_editor_scale();
        let colour = |name: &str| editor.get_theme_color_ex(name).theme_type("Editor").done();
        // Below the editor's own dialog.
        let size = Vector2::new(500.0, 64.0) * scale;
        let corner = (editor.get_size() - size) / 2.0 + Vector2::new(0.0, 110.0 * scale);
        let part = |x, y, width, height| {
            Rect2::new(
                corner + Vector2::new(x, y) * scale,
                Vector2::new(width, height) * scale,
            )
        };
        let mut server = RenderingServer::singleton();
        server.canvas_item_clear(item);
        server.canvas_item_add_rect(item, Rect2::new(corner, size), colour("base_color"));
        server.canvas_item_add_rect(item, part(16.0, 40.0, 468.0, 10.0), colour("dark_color_3"));
        server.canvas_item_add_rect(
            item,
            part(16.0, 40.0, 468.0 * share, 10.0),
            colour("accent_color"),
        );
        if let Some(font) = editor.get_theme_default_font() {
            let line = part(16.0, 28.0, 468.0, 0.0);
            font.draw_string_ex(item, line.position, &format!("Reading heights from {name}"))
                .width(line.size.x)
                .font_size(editor.get_theme_default_font_size())
                .modulate(colour("font_color"))
                .done();
        }
        // Or the desktop reports that the editor has stopped responding.
        DisplayServer::singleton().force_process_and_drop_events();
        server.force_draw();
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.item);
    }
}
