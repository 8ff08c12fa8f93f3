//! Picking a row and a column of a chart, with the pointer or the arrow keys.

use wasm_bindgen::JsCast;
use web_sys::{Element, KeyboardEvent, MouseEvent};

/// How far down and across the chart's cells the pointer is, each from 0 up to 1.
pub fn pointed(event: &MouseEvent) -> Option<[f64; 2]> {
    let holder: Element = event.current_target()?.unchecked_into();
    let cells = holder.query_selector(".cells").ok()??.get_bounding_client_rect();
    let down = (f64::from(event.client_y()) - cells.top()) / cells.height();
    let across = (f64::from(event.client_x()) - cells.left()) / cells.width();
    [down, across].iter().all(|share| (0.0..1.0).contains(share)).then_some([down, across])
}

pub fn cell_at([down, across]: [f64; 2], [rows, columns]: [usize; 2]) -> [usize; 2] {
    [(down * rows as f64) as usize, (across * columns as f64) as usize]
}

/// Picks the cell that an arrow key leads to. Other keys are left to the browser.
pub fn step(
    event: &KeyboardEvent,
    [row, column]: [usize; 2],
    [rows, columns]: [usize; 2],
    pick: impl Fn([usize; 2]),
) {
    let cell = match event.key().as_str() {
        "ArrowUp" => [row.saturating_sub(1), column],
        "ArrowDown" => [row + 1, column],
        "ArrowLeft" => [row, column.saturating_sub(1)],
        "ArrowRight" => [row, column + 1],
        _ => return,
    };
    event.prevent_default();
    pick([cell[0].min(rows - 1), cell[1].min(columns - 1)]);
    reveal_cursor(event);
}

/// The arrow keys no longer scroll a large chart, so it follows the picked cell.
fn reveal_cursor(event: &KeyboardEvent) -> Option<()> {
    let holder: Element = event.current_target()?.unchecked_into();
    let cursor = holder.query_selector(".cursor, .wash").ok()??.get_bounding_client_rect();
    let frame = holder.get_bounding_client_rect();
    let across = cursor.x() - frame.x() - frame.width() / 2.0;
    holder.scroll_by_with_x_and_y(across, cursor.y() - frame.y() - frame.height() / 2.0);
    Some(())
}
