"""Invented wording. It keeps to the characters that TeX's fonts have."""

# For each topic: its titles, its groups and its nodes. A slash breaks a line.
TOPICS = [
    [[words.replace("/", "\n") for words in row.split(", ")] for row in topic]
    for topic in (
        (
            "Model overview, Training pipeline, Proposed architecture",
            "Backbone, Pretraining, Task heads, Inference, Stage II, Shared layers",
            "Tokenizer, Encoder, Decoder, Patch/embedding, Self-attention, Layer norm, MLP, Softmax, Feature/maps, "
            "Conv 3x3, Pooling, Classifier, Contrastive/loss, Projection, Memory bank, Adapter, Teacher, Dropout, "
            "Cross-modal/fusion, Sampler, Logits, Gating, Upsample, Noise/schedule, Critic, Replay buffer",
        ),
        (
            "Study workflow, Analysis of the samples, From tissue to variants",
            "Wet lab, Preprocessing, Discovery, Validation, Per sample, Downstream",
            "Biopsy, RNA/extraction, Library prep, Sequencing, Trim reads, Alignment, Quality/control, Variant/calls, "
            "Annotation, Cohort/(n = 212), Clustering, Batch/correction, Gene counts, PCR, Reference/genome, Filter, "
            "Staining, Imaging, Pathways, Cell sorting, Heat map, Assembly, Risk/model, Markers, Dilution, Report",
        ),
        (
            "System design, Life of a request, Serving architecture",
            "Control plane, Edge site, Cluster, Storage tier, Trusted zone, User space",
            "Client, Gateway, Load/balancer, Scheduler, Worker pool, Cache, Object/store, Query/planner, Index, Audit, "
            "Message/queue, Auth, Replica, Compiler, Commit/log, GPU 0, Parser, Runtime, Dashboard, Proxy, "
            "Rate limiter, Checkpoint, DNS, Sandbox, Billing, Shard map",
        ),
        (
            "Control loop, Experimental setup, Signal chain",
            "Perception, Front end, On board, Ground station, Real time, Estimation",
            "Camera, Lidar, IMU, Kalman/filter, Planner, Controller, Actuator, Low-pass/filter, ADC, Preamp, Mixer, "
            "Pose graph, Obstacle/map, Odometry, FFT, Detector, Laser, Plant, Tracker, Calibration, Beam/splitter, "
            "Safety/monitor, Motor driver, Battery, Operator, Telemetry",
        ),
    )
]
NOTES = [
    "frozen",
    "optional",
    "offline",
    "10 Hz",
    "d = 256",
    "ours",
    "see Sec. 3",
    "run twice",
    "cached",
    "learned",
    "in parallel",
    "(new)",
]
ON_EDGES = ["yes", "retry", "update", "scores", "query", "raw", "top-k", "state", "error", "batch", "sync"]
CAPTIONS = [("Baseline", "Our method"), ("Training", "Deployment"), ("Prior work", "This study")]
