# The defaults take three GPUs, and expect the PostgreSQL and Kafka of deploy/. See docs/deploy.md.

images:
  # Quizwright's images are not published. Build them from deploy/Dockerfile, and name the registry you pushed to.
  registry: ""
  # Empty means the chart's appVersion.
  tag: ""
  vllm: vllm/vllm-openai:v0.32.0
  pullPolicy: IfNotPresent
  pullSecrets: []

# The model that writes. An adapter works only on the model that it was trained on.
model: Qwen/Qwen2.5-7B-Instruct

judge:
  # own: a vLLM of its own. hosted: the OpenAI-compatible server at `url`. generator: the generator's vLLM and model.
  server: own
  # Of another family, since a model favours its own writing.
  model: microsoft/Phi-4-mini-instruct
  url: ""
  # More judges, whose rubric scores are averaged with this one's: NAME: {model: ..., url: https://.../v1}.
  panel: {}
  # By name, the text of each rubric of your own: --set-file judge.rubrics.NAME=FILE.
  rubrics: {}
  # What `quizwright measure-judge` printed for this judge: --set-file judge.calibration=FILE.
  calibration: ""

vllm:
  maxModelLength: 8192
  # Adapters in one batch. Requests for the base model take one of these.
  maxLoras: 8
  # Adapters kept in the pod's memory, so that they are not read from the volume again.
  cachedLoras: 32

# The chart holds no secret. Each of these names a Secret in the release's namespace.
secrets:
  # `service-token` and `vllm-api-key`; if needed, `hf-token` for a gated model, `judge-api-key` for a hosted judge
  # and `panel-NAME-api-key` for a member of the panel.
  services: quizwright
  # An API key for each tenant, under the tenant's name. Only `helm test` and retraining read it.
  apiKeys: quizwright-keys
  # `ca.crt`, `tls.crt` and `tls.key`, for *.NAMESPACE.svc. If set, the services speak TLS to each other.
  tls: ""

database:
  # Holds postgresql://user:password@host:5432/name.
  urlSecret: {name: quizwright-db-app, key: uri}

kafka:
  # Without Kafka, workers poll the job table.
  enabled: true
  # A template. KEDA connects from another namespace, so the name must include this one.
  servers: "quizwright-kafka-bootstrap.{{ .Release.Namespace }}.svc:9093"
  topicPrefix: quizwright
  partitions: 12
  securityProtocol: SASL_SSL
  saslMechanism: SCRAM-SHA-512
  username: quizwright-services
  passwordSecret: {name: quizwright-services, key: password}
  # With no name, the system's authorities are trusted.
  caSecret: {name: quizwright-cluster-ca-cert, key: ca.crt}

storage:
  # The claims are ReadWriteMany. If this is true they are ReadWriteOnce, and the pods that use them share a node.
  # If only some nodes have GPUs, name them in gpu.nodeSelector, or the first pod may choose one that has none.
  singleNode: false
  # Both outlive the release.
  adapters: {size: 200Gi, className: "", existingClaim: ""}
  models: {size: 100Gi, className: "", existingClaim: ""}

# Applies to each workload whose `gpus` is not 0.
gpu:
  resource: nvidia.com/gpu
  runtimeClassName: ""
  nodeSelector: {}
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}

workloads:
  # Each workload may set any of these. Its own lists are added to the ones here.
  defaults:
    replicas: 1
    resources:
      requests: {cpu: 100m, memory: 256Mi}
      limits: {memory: 1Gi}
    podAnnotations: {}
    nodeSelector: {}
    tolerations: []
    # Any setting of docs/operations.md that the chart does not set, such as QUIZWRIGHT_LOG_LEVEL.
    extraEnv: []
    extraVolumes: []
    extraVolumeMounts: []
  gateway:
    # It holds several copies of each upload, of up to 32 MiB, until `bank` has read it.
    resources:
      limits: {memory: 2Gi}
  metrics: {}
  training: {}
  bank:
    # Two child processes read documents, in up to 1 GiB each, while other uploads wait in memory.
    resources:
      requests: {memory: 512Mi}
      limits: {memory: 4Gi}
  preference: {}
  # These two load SymPy and the language identifier when a question needs them.
  generation:
    resources:
      requests: {memory: 512Mi}
  judge:
    resources:
      requests: {memory: 512Mi}
  trainer:
    replicas: 1
    gpus: 1
    resources:
      requests: {cpu: 2, memory: 12Gi}
      limits: {memory: 24Gi}
  vllm-generator:
    replicas: 1
    gpus: 1
    extraArgs: []
    resources:
      requests: {cpu: 2, memory: 12Gi}
      limits: {memory: 24Gi}
  vllm-judge:
    replicas: 1
    gpus: 1
    extraArgs: []
    resources:
      requests: {cpu: 2, memory: 8Gi}
      limits: {memory: 16Gi}
  # The pods of retraining and of `helm test`.
  client: {}

# A CronJob for each tenant, which trains the profiles that have new choices.
retraining:
  enabled: true
  tenants: [default]
  schedule: "0 2 * * *"
  timeZone: Etc/UTC
  deadlineSeconds: 43200
  # Otherwise a teacher who stopped after three choices would have a GPU spent on learning from three.
  skipUnfinished: true

# `helm test` asks for a question set, as this tenant.
test:
  tenant: default

ingress:
  enabled: false
  host: ""
  className: ""
  # The network policy lets this namespace reach the gateway.
  controllerNamespace: ""
  # Requests carry API keys, so empty this only if TLS ends in front of the controller.
  tlsSecret: quizwright-tls
  # Another controller needs the same three things, in its own words.
  annotations:
    # Just above the gateway's 32 MiB, so that the gateway is the one to explain a refusal.
    nginx.ingress.kubernetes.io/proxy-body-size: 33m
    # A document may wait a minute for its turn, and take another to read.
    nginx.ingress.kubernetes.io/proxy-read-timeout: "150"
    # Event streams must not wait for a buffer to fill.
    nginx.ingress.kubernetes.io/proxy-buffering: "off"

networkPolicy:
  enabled: true
  # Who else may call the gateway. The Jobs of deploy/jobs have this label.
  clients:
    - podSelector:
        matchLabels: {quizwright/client: "true"}
  # How to reach what is outside the release. A workload gets only the rules for what it uses.
  egress:
    dns:
      - to:
          - namespaceSelector:
              matchLabels: {kubernetes.io/metadata.name: kube-system}
        ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    database:
      - to:
          - podSelector:
              matchLabels: {cnpg.io/cluster: quizwright-db}
        ports: [{port: 5432}]
    kafka:
      - to:
          - podSelector:
              matchLabels: {strimzi.io/cluster: quizwright}
        ports: [{port: 9093}]
    # For a hosted judge or a member of the panel that is not on public HTTPS. Name a pod's port, not its Service's.
    judges: []
    # For downloading models, and for judges on public HTTPS.
    internet:
      - to:
          - ipBlock:
              cidr: 0.0.0.0/0
              except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
        ports: [{port: 443}]

monitoring:
  # These two need the Prometheus Operator.
  serviceMonitor: false
  alerts: false
  # ConfigMaps for Grafana's dashboard sidecar.
  dashboards: false
  # The network policy lets this namespace scrape.
  namespace: monitoring
  # What Prometheus selects ServiceMonitors and rules by.
  labels: {}

# Needs KEDA. A workload that it scales takes `replicas` from here.
autoscaling:
  # A trainer for each job that is released and unfinished.
  trainer: {enabled: false, minReplicas: 0, maxReplicas: 4}
  vllm-generator: {enabled: false, minReplicas: 1, maxReplicas: 4, requestsPerReplica: 48}
  vllm-judge: {enabled: false, minReplicas: 1, maxReplicas: 2, requestsPerReplica: 48}
  prometheusUrl: http://prometheus-operated.monitoring.svc:9090
