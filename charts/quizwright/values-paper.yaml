# The CPQG paper's scale: Qwen2.5-7B-Instruct, tuned on OpenMathReasoning, on one 80 GB GPU. Not yet run.
# The trainer and vLLM each ask for a GPU, so the node's device plugin must offer the card as two (time-slicing).

model: Qwen/Qwen2.5-7B-Instruct
# The paper's judges are hosted models of other families. Name yours with judge.server=hosted and judge.panel.
judge: {server: generator}
# The longest reply, and ten examples before it.
vllm: {maxModelLength: 16384}

storage:
  singleNode: true

workloads:
  defaults:
    extraEnv:
      - {name: QUIZWRIGHT_CORPORA__OPEN_MATH, value: nvidia/OpenMathReasoning}
  trainer:
    resources:
      limits: {memory: 48Gi}
  vllm-generator:
    # vLLM would otherwise take nine tenths of the card.
    extraArgs: [--gpu-memory-utilization=0.35]
