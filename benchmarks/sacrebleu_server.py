"""sacreBLEU's three metrics behind the FastAPI, models, guard and server of `mtscore serve`."""

from fastapi import FastAPI
from sacrebleu import BLEU, CHRF, TER

from mtscore_scheduler.api.app import NO_TELEMETRY
from mtscore_scheduler.api.bodies import ScoreReply, ScoreRequest
from mtscore_scheduler.api.guard import Guard
from mtscore_scheduler.api.server import listen, serve_on

METRICS = {"bleu": BLEU(effective_order=True), "chrf": CHRF(), "ter": TER()}
app = FastAPI(telemetry=NO_TELEMETRY)
app.add_middleware(Guard, token=None)


@app.post("/score")
async def score(request: ScoreRequest) -> ScoreReply:
    """The least that it could do: each metric once, with no thread and no signatures."""
    [hypothesis], references = request.hypotheses, [lines[0] for lines in request.references]
    scores = {name: metric.sentence_score(hypothesis, references).score for name, metric in METRICS.items()}
    return ScoreReply(corpus=scores, segments={name: [value] for name, value in scores.items()}, signatures={})


if __name__ == "__main__":
    with listen("127.0.0.1", 0) as listener:
        print(f"Serving at http://127.0.0.1:{listener.getsockname()[1]} with sacreBLEU", flush=True)
        serve_on(listener, app)
