{{/*
What each workload is. Its addresses, settings, volumes and network policy all follow from here.

  calls   the workloads that it connects to
  uses    what else it needs: database, kafka, internet, judges, and the volumes adapters, models and judge-files
*/}}
{{- define "quizwright.graph" -}}
gateway:
  # It checks that generation and judge are ready, and answers for tenants by calling itself.
  calls: [gateway, metrics, training, bank, preference, generation, judge]
  uses: [database]
metrics:
  calls: [training, preference, generation, judge]
  uses: [database, kafka]
training:
  args: [serve, training, --role, api]
  calls: [preference, generation]
  uses: [database, kafka, adapters]
trainer:
  image: quizwright-trainer
  args: [serve, training, --role, worker]
  calls: [preference, generation]
  uses: [database, kafka, adapters, models, internet]
bank:
  calls: [preference, generation, judge]
  uses: [database, kafka]
preference:
  calls: [generation]
  uses: [database, kafka]
generation:
  calls: [judge, vllm-generator]
  uses: [adapters]
vllm-generator:
  model: {{ .Values.model | quote }}
  uses: [adapters, models, internet]
{{- $uses := list }}
{{- range include "quizwright.outsideJudges" . | fromYaml }}
  {{- $uses = concat $uses (list "judges") (.public | ternary (list "internet") list) | uniq }}
{{- end }}
{{- if include "quizwright.judgeFiles" . }}
  {{- $uses = append $uses "judge-files" }}
{{- end }}
{{- if eq .Values.judge.server "own" }}
judge:
  calls: [vllm-judge]
  uses: {{ toJson $uses }}
vllm-judge:
  model: {{ .Values.judge.model | quote }}
  uses: [models, internet]
{{- else if eq .Values.judge.server "hosted" }}
judge:
  uses: {{ toJson $uses }}
{{- else }}
judge:
  calls: [vllm-generator]
  # It writes the all-zero adapter that keeps teachers' adapters out of its scores.
  uses: {{ append $uses "adapters" | toJson }}
{{- end }}
{{- end }}

{{/* By name, each workload of the graph together with its values. */}}
{{- define "quizwright.workloads" -}}
{{- range $name, $node := include "quizwright.graph" . | fromYaml }}
{{ $name }}: {{ include "quizwright.workload" (list $ $name $node) }}
{{- end }}
{{- end }}

{{/* Takes the root, a name and its node in the graph. */}}
{{- define "quizwright.workload" -}}
{{- $root := index . 0 }}
{{- $name := index . 1 }}
{{- $values := $root.Values }}
{{- $defaults := $values.workloads.defaults }}
{{- $own := get $values.workloads $name | default dict }}
{{- $workload := dict "name" $name "image" "quizwright" "args" (list "serve" $name) "calls" list "uses" list }}
{{- $workload = mergeOverwrite $workload (index . 2) (deepCopy $defaults) (deepCopy $own) }}
{{- range list "tolerations" "extraEnv" "extraVolumes" "extraVolumeMounts" }}
  {{- $_ := set $workload . (concat (get $defaults . | default list) (get $own . | default list)) }}
{{- end }}
{{- if not $values.kafka.enabled }}
  {{- $_ := set $workload "uses" (without $workload.uses "kafka") }}
{{- end }}
{{- if $workload.gpus }}
  {{- $workload = merge $workload (dict "resources" (dict "limits" (dict $values.gpu.resource $workload.gpus))) }}
{{- end }}
{{- /* Whichever pod starts first chooses the shared node, and the GPU pods must be able to follow it. */}}
{{- $anyGpus := or (dig "vllm-generator" "gpus" 0 $values.workloads) (dig "trainer" "gpus" 0 $values.workloads) }}
{{- if or $workload.gpus (and $values.storage.singleNode $anyGpus (has "adapters" $workload.uses)) }}
  {{- $workload = merge $workload (dict "nodeSelector" $values.gpu.nodeSelector) }}
  {{- $_ := set $workload "tolerations" (concat $workload.tolerations ($values.gpu.tolerations | default list)) }}
{{- end }}
{{- $_ := set $workload "scaled" (dig $name "enabled" false $values.autoscaling) }}
{{- $_ := set $workload "ports" (include "quizwright.ports" $name | fromYaml) }}
{{- toJson $workload }}
{{- end }}

{{/* By name, the ports of the named workload. */}}
{{- define "quizwright.ports" -}}
{{- if hasPrefix "vllm-" . }}
vllm: 8000
{{- else }}
grpc: 50051
metrics: 9464
{{- end }}
{{- if eq . "gateway" }}
http: 8000
{{- end }}
{{- end }}
