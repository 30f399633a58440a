//! An ONNX network from `givens`, 81 integers, to `logits`, nine for each cell. A recurrent one also takes a `state`,
//! which starts as zeros, and gives the `next_state`.

use ninefold_model::log_sum_exp;
use ninefold_model::runtime::Runtime;
use ninefold_sudoku::{Cell, Digit, Grid, PerCell, check};
use ort::session::Session;
use ort::value::TensorRef;

/// The relational network that `models/train_solver.py` trains.
pub const RELATIONAL: &[u8] = include_bytes!("../../../../models/solvers/relational.onnx");

#[derive(Debug, thiserror::Error)]
pub enum NetworkError {
    #[error("{0}")]
    Runtime(#[from] ort::Error),
    #[error("it has to take `givens` (int64, batch x 81) and give finite `logits` (batch x 81 x 9)")]
    Interface,
}

pub struct Network {
    session: Session,
    /// Of a recurrent network's state, for one puzzle.
    state_shape: Option<Vec<i64>>,
    rounds: u16,
}

/// What a network makes of a puzzle.
pub(super) struct Opinion {
    /// The log-probability of each digit.
    pub logs: PerCell<[f32; 9]>,
    /// The puzzle, with the likeliest digit in each empty cell.
    pub grid: Grid,
    pub obeys_rules: bool,
}

impl Network {
    /// A recurrent network is called up to `rounds` times for an answer, until that obeys the rules.
    pub fn load(runtime: &Runtime, onnx: &[u8], rounds: u16) -> Result<Self, NetworkError> {
        let session = runtime.session()?.commit_from_memory(onnx)?;
        let input = |name: &str| session.inputs().iter().find(|input| input.name() == name);
        input("givens").ok_or(NetworkError::Interface)?;
        let state_shape = input("state").and_then(|state| state.dtype().tensor_shape());
        let state_shape = state_shape.map(|shape| shape.iter().map(|&size| size.max(1)).collect());
        let mut network = Self { session, state_shape, rounds: 1 };
        network.ask(&Grid::default())?;
        Ok(Self { rounds, ..network })
    }

    pub(super) fn ask(&mut self, puzzle: &Grid) -> Result<Opinion, NetworkError> {
        let givens = PerCell::from_fn(|cell| i64::from(puzzle.number(cell))).0;
        let mut state =
            vec![0.0_f32; self.state_shape.as_ref().map_or(0, |shape| shape.iter().product::<i64>() as usize)];
        let mut round = 0;
        loop {
            let mut inputs = ort::inputs!["givens" => TensorRef::from_array_view(([1, Cell::COUNT], &givens[..]))?];
            if let Some(shape) = &self.state_shape {
                inputs.push(("state".into(), TensorRef::from_array_view((shape.clone(), &state[..]))?.into()));
            }
            let outputs = self.session.run(inputs)?;
            let output =
                |name| Ok::<_, NetworkError>(outputs.get(name).ok_or(NetworkError::Interface)?.try_extract_tensor()?.1);
            let opinion = Opinion::new(puzzle, output("logits")?).ok_or(NetworkError::Interface)?;
            round += 1;
            if opinion.obeys_rules || self.state_shape.is_none() || round >= self.rounds {
                return Ok(opinion);
            }
            state = output("next_state")?.to_vec();
        }
    }
}

impl Opinion {
    fn new(puzzle: &Grid, logits: &[f32]) -> Option<Self> {
        let logits =
            Some(logits).filter(|all| all.len() == Cell::COUNT * 9 && all.iter().all(|one| one.is_finite()))?;
        let logs = PerCell(logits.as_chunks::<9>().0.try_into().ok()?).map(|row| {
            let total = log_sum_exp(row);
            row.map(|logit| logit - total)
        });
        let likeliest =
            |cell: Cell| Digit::all().max_by(|a, b| logs[cell][a.index()].total_cmp(&logs[cell][b.index()]));
        let grid = Grid::from_fn(|cell| puzzle[cell].or_else(|| likeliest(cell)));
        Some(Self { logs, grid, obeys_rules: check::solution(&grid, puzzle).is_ok() })
    }

    /// Of the cells that are `open`, the one whose likeliest digit is the most likely.
    pub(super) fn surest(&self, open: impl Fn(Cell) -> bool) -> Option<Cell> {
        let sureness = |&cell: &Cell| self.logs[cell].into_iter().fold(f32::MIN, f32::max);
        Cell::all().filter(|&cell| open(cell)).max_by(|a, b| sureness(a).total_cmp(&sureness(b)))
    }
}
