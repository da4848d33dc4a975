"""Seeing a run through, whether it is new, resumed or given a larger budget."""

import json
import logging
import zlib
from contextlib import closing

from safetensors import SafetensorError

from tandem_mt.errors import UserError
from tandem_mt.model.folder import ModelFolder
from tandem_mt.model.weights import load_generators, new_generator
from tandem_mt.training.budget import Budget, Clock, format_duration
from tandem_mt.training.device import choose_device, seed_torch, tune_process
from tandem_mt.training.journal import Journal
from tandem_mt.training.keeper import Keeper
from tandem_mt.training.loop import Loop
from tandem_mt.training.preparation import Prepared, Request, prepare
from tandem_mt.training.recipe import checked, stages_to_run
from tandem_mt.training.run_folder import Finished, RunFolder
from tandem_mt.training.schedule import Schedule
from tandem_mt.training.state import Position, TrainingState, read_position
from tandem_mt.training.team import Team
from tandem_mt.training.validation import Validation

log = logging.getLogger(__name__)


def run_training(request: Request, run: RunFolder, clock: Clock, team: Team, tensorboard: bool) -> None:
    identity = request.identity()
    fingerprint = zlib.crc32(json.dumps(identity).encode())
    if team.any(team.leaders(fingerprint) != fingerprint):
        raise UserError("The processes of this run were given different data or settings. Give all the same.")
    tune_process()
    device = choose_device(checked(request.asked).precision, team.size)
    with team.leader_first():
        run.open(identity)
        if not team.leads and not run.record:
            raise UserError(f"Process {team.rank} does not see the run in {run.path}. Give an --out that all can read.")
        finished = run.record.finished if run.record else None
        if finished and not _is_larger(request.budget, finished.budget):
            log.info(f"The run in {run.path} has finished its {finished.budget}. A larger budget would continue it.")
            return
        prepared = prepare(request, run, device)

    position = _starting_position(run, finished)
    clock.earlier = position.seconds
    start = ModelFolder(run.path) if finished else request.parent
    seed = [request.seed, finished.step if finished else 0]
    seed_torch(seed)
    blueprint, recipe = prepared.blueprint, prepared.recipe
    generators = load_generators(start, blueprint) if start else [new_generator(blueprint)]
    state = TrainingState(generators, blueprint, recipe, device)
    known = start.blueprint.description.targets if start else []
    stages = stages_to_run(recipe, known, fine_tuning=request.parent is not None)
    log.info(f"Budget: {prepared.budget} on {device}. Stages: {', '.join(stages)}")
    _announce(prepared, state)

    plan = prepared.dial.plan_validation(recipe, prepared.budget)
    schedule = Schedule(stages, prepared.budget, seed[1], plan.times, clock)
    if not team.leads:
        Loop(run, prepared, state, position, schedule, team, None, seed).train()
        return
    run.report.unlink(missing_ok=True)
    with closing(Journal(run, clock, position.journal_bytes, tensorboard)) as journal:
        validation = Validation(blueprint, prepared.data.corpus, run.validation_sentences(plan.sentences))
        keeper = Keeper(run, prepared, state, validation, journal, clock)
        if start and not position.update:  # So that the result is never worse than the start
            keeper.best = None
            keeper.validate("start", position.step)
        Loop(run, prepared, state, position, schedule, team, keeper, seed).train()

    run.finish(Finished(budget=prepared.budget, step=position.step, seconds=clock(), journal_bytes=journal.size))
    assert keeper.best
    if position.skipped:
        log.warning(f"Skipped {position.skipped:,} updates that were not finite.")
    log.info(
        f"Trained {position.step:,} steps in {format_duration(clock())}. {run.path} has step {keeper.best.step:,}."
    )


def _is_larger(budget: Budget | None, finished: Budget) -> bool:
    if budget and budget.unit != finished.unit:
        raise UserError(
            f"This run has finished a budget of {finished}. To continue it, give a larger one in the same unit."
        )
    return budget is not None and budget.amount > finished.amount


def _starting_position(run: RunFolder, finished: Finished | None) -> Position:
    if run.checkpoint.exists():
        try:
            position = read_position(run.checkpoint)
        except (SafetensorError, ValueError) as error:
            raise UserError(f"{run.checkpoint} is damaged. Delete it to train from the start.") from error
        if not finished or position.step > finished.step:
            log.info(f"Resuming at step {position.step:,}, with {format_duration(position.seconds)} spent")
            return position
    return Position(**finished.model_dump(exclude={"budget"})) if finished else Position()


def _announce(prepared: Prepared, state: TrainingState) -> None:
    network, batches = prepared.recipe.network, prepared.recipe.batches
    batch = f"{batches.sentences} sentences" if batches.sentences else f"{batches.tokens:,} tokens"
    log.info(
        f"Network: {network.kind} of width {network.width}, {network.encoder_layers}+{network.decoder_layers} layers, "
        f"{prepared.blueprint.vocabulary.size:,} pieces, {state.generators[0].size:,} parameters, dropout "
        f"{network.dropout:g}. Batches of {batch}, learning rate {prepared.recipe.optimizer.learning_rate:g}"
    )
