# For editors and type checkers, which cannot follow the lazy imports of __init__.py.
from tandem_mt.errors import UserError as UserError
from tandem_mt.jobs.align import find_pairs as find_pairs
from tandem_mt.jobs.distill import distill as distill
from tandem_mt.jobs.evaluate import evaluate as evaluate
from tandem_mt.jobs.export import export as export
from tandem_mt.jobs.lexicon import lexicon as lexicon
from tandem_mt.jobs.report import report as report
from tandem_mt.jobs.train import train as train
from tandem_mt.jobs.translate import translate_file as translate_file
from tandem_mt.jobs.unpair import unpair as unpair
from tandem_mt.server.running import serve as serve
from tandem_mt.translation.translator import Translator as Translator
