"""The three dashboards. To add a panel, put a `Graph` or `Bars` in a row and run `make monitoring`."""

from deploy.monitoring import metrics as m
from deploy.monitoring.grafana import Bars, Dashboard, Graph
from deploy.monitoring.promql import Count, Metric, Rate, Window

NOW, HOUR, RANGE = Rate("$__rate_interval"), Count("1h"), Count("$__range")


def _median_and_tail(window: Window, histogram: Metric) -> dict[str, str]:
    return {"median": window.quantile(0.5, histogram), "95th percentile": window.quantile(0.95, histogram)}


SERVICES = Dashboard(
    "services",
    "service health",
    time_range="6h",
    rows={
        "API": [
            Graph(
                "Requests",
                "By status, without probes.",
                {"{{status}}": NOW.total(m.REQUESTS, by="status")},
                unit="reqps",
            ),
            Graph(
                "Server errors",
                "The share of requests answered with a 5xx.",
                {"errors": NOW.share(m.REQUESTS, m.SERVER_ERROR)},
                unit="percentunit",
            ),
            Graph("Latency", "Until the response begins.", _median_and_tail(NOW, m.REQUEST_SECONDS), unit="s"),
        ],
        "Services": [
            Graph(
                "Calls",
                "gRPC calls answered.",
                {"{{service_name}}": NOW.total(m.CALLS, by="service_name")},
                unit="reqps",
            ),
            Graph(
                "Failed calls",
                "The share that failed through no fault of the caller's.",
                {
                    "{{service_name}}": NOW.share(
                        m.CALLS, 'code=~"INTERNAL|UNAVAILABLE|DEADLINE_EXCEEDED"', by="service_name"
                    )
                },
                unit="percentunit",
            ),
            Graph(
                "Call latency",
                "The 95th percentile, without event streams. Generation and the judge wait for a model.",
                {"{{service_name}}": NOW.quantile(0.95, m.CALL_SECONDS.where('method!~"Watch.*"'), by="service_name")},
                unit="s",
            ),
        ],
        "Queues": [
            # Every replica counts the same rows, so these take the maximum and not the sum.
            Graph(
                "Queue lag",
                "Jobs on offer that no worker has taken.",
                {"{{kind}}": "max by (kind) ({})".format(m.PENDING.where('state="waiting"'))},
            ),
            Graph(
                "Longest wait",
                "How long the oldest of those has been on offer.",
                {"{{kind}}": f"max by (kind) ({m.LONGEST_WAIT})"},
                unit="s",
            ),
            Graph(
                "Unfinished jobs",
                "Held jobs are behind their own tenant's others.",
                {"{{state}}": f"sum by (state) (max by (kind, state) ({m.PENDING}))"},
            ),
            Graph(
                "Setbacks",
                "Attempts that did not succeed, and dead letters, in the hour before.",
                {
                    "{{outcome}}": HOUR.total(m.ATTEMPTS.where('outcome!="succeeded"'), by="outcome"),
                    "dead letters": HOUR.total(m.DEAD_LETTERS),
                },
            ),
        ],
        "vLLM": [
            Graph(
                "Model requests",
                "Requests that keep waiting call for another replica.",
                {
                    "{{service_name}} running": f"sum by (service_name) ({m.VLLM_RUNNING})",
                    "{{service_name}} waiting": f"sum by (service_name) ({m.VLLM_WAITING})",
                },
            ),
            Graph("Tokens", "Written a second.", {"{{service_name}}": NOW.total(m.VLLM_TOKENS, by="service_name")}),
            Graph(
                "KV cache",
                "In use on the fullest replica.",
                {"{{service_name}}": f"max by (service_name) ({m.VLLM_CACHE})"},
                unit="percentunit",
                maximum=1,
            ),
        ],
        "Processes": [
            Graph("Replicas", "Those that answer a scrape.", {"{{service_name}}": f"sum by (service_name) ({m.UP})"}),
            Graph(
                "CPU",
                "Cores used by all replicas, without their child processes.",
                {"{{service_name}}": NOW.total(m.CPU, by="service_name")},
            ),
            Graph(
                "Memory",
                "Of the largest replica, without its child processes.",
                {"{{service_name}}": f"max by (service_name) ({m.MEMORY})"},
                unit="bytes",
            ),
        ],
    },
)

TRAINING = Dashboard(
    "training",
    "training",
    time_range="24h",
    rows={
        "Outcomes": [
            Bars(
                "Attempts",
                "In the time range. One that was cancelled counts as lost.",
                {"{{outcome}}": f"round({RANGE.total(m.ATTEMPTS.where(m.TRAINING), by='outcome')})"},
            ),
            Graph(
                "Attempts an hour",
                "Those that ended in the hour before.",
                {"{{outcome}}": HOUR.total(m.ATTEMPTS.where(m.TRAINING), by="outcome")},
            ),
            Graph(
                "Unfinished jobs",
                "Jobs that wait while none runs mean that no trainer has started.",
                {"{{state}}": f"max by (state) ({m.PENDING.where(m.TRAINING)})"},
            ),
        ],
        "Duration": [
            Graph(
                "Whole job",
                "From a worker's claim to a published version, over the hour before.",
                _median_and_tail(HOUR, m.ATTEMPT_SECONDS.where(m.TRAINING, 'outcome="succeeded"')),
                unit="s",
            ),
            Graph(
                "Each stage",
                "The mean over the hour before. The rest of a job is loading, saving and the promotion gate.",
                {"{{stage}}": HOUR.mean(m.STAGE_SECONDS, by="stage")},
                unit="s",
            ),
            Graph(
                "Wait for a trainer",
                "Of the oldest job on offer.",
                {"longest wait": f"max({m.LONGEST_WAIT.where(m.TRAINING)})"},
                unit="s",
            ),
        ],
        "Loss": [
            Graph("Loss", "The mean of all steps in the hour before.", {"{{stage}}": HOUR.mean(m.LOSS, by="stage")}),
            Bars(
                "SFT learning curve",
                "The mean loss in each quarter of the stage, over the time range. It should fall.",
                {"quarter {{quarter}}": RANGE.mean(m.LOSS.where('stage="sft"'), by="quarter")},
            ),
            Bars(
                "DPO learning curve",
                "The same for DPO. A loss that stays at its start, 0.693, has learnt no preference.",
                {"quarter {{quarter}}": RANGE.mean(m.LOSS.where('stage="dpo"'), by="quarter")},
            ),
        ],
    },
)

QUESTIONS = Dashboard(
    "questions",
    "question quality",
    time_range="24h",
    rows={
        "Delivery": [
            Graph(
                "Time to first question",
                "From asking for a set, over the hour before.",
                _median_and_tail(HOUR, m.FIRST_QUESTION),
                unit="s",
            ),
            Bars(
                "Key positions",
                "Among questions with four options, in the time range. Each should hold a quarter.",
                {"{{position}}": f"{RANGE.total(m.KEYS, by='position')} / scalar({RANGE.total(m.KEYS)})"},
                unit="percentunit",
                maximum=1,
            ),
        ],
        "Models": [
            Graph(
                "Drafts",
                "The share of those written in the hour before that passed the gate.",
                {"usable": HOUR.share(m.DRAFTS, 'outcome="usable"')},
                unit="percentunit",
                maximum=1,
            ),
            Bars(
                "Rejections by reason",
                "Drafts in the time range, by the code of the finding that stopped them.",
                {"{{outcome}}": RANGE.total(m.DRAFTS.where('outcome!="usable"'), by="outcome")},
            ),
            Graph(
                "Verdicts",
                "The judge's replies in the hour before.",
                {"{{outcome}}": HOUR.total(m.VERDICTS, by="outcome")},
            ),
        ],
        "Rubric scores in paired trials": [
            Graph(
                "Trials, by arm",
                "The mean of all dimensions over the hour before. The arms wrote for the same briefs.",
                {"{{arm}}": HOUR.mean(m.TRIAL_SCORES, by="arm")},
                maximum=5,
            ),
            Bars(
                "Trials, by dimension",
                "Means over the time range. Only an evaluation's own report says whether a gap is more than chance.",
                {"{{dimension}}: {{arm}}": RANGE.mean(m.TRIAL_SCORES, by="dimension, arm")},
                maximum=5,
            ),
        ],
        "Alignment scores in question sets": [
            Graph(
                "Sets, by arm",
                "The mean of all dimensions over the hour before. The briefs differ, so a gap proves no gain.",
                {"{{arm}}": HOUR.mean(m.QUESTION_SCORES, by="arm")},
                maximum=5,
            ),
            Bars(
                "Sets, by dimension",
                "Means over the time range.",
                {"{{dimension}}: {{arm}}": RANGE.mean(m.QUESTION_SCORES, by="dimension, arm")},
                maximum=5,
            ),
        ],
    },
)

DASHBOARDS = [SERVICES, TRAINING, QUESTIONS]
