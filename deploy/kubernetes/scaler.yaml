# Scales on SQL, since the Redis queue is short however much work is left, and empty while a dead worker holds it.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: mtscore-worker
spec:
  scaleTargetRef:
    name: mtscore-worker
  minReplicaCount: 0
  maxReplicaCount: 16
  pollingInterval: 10
  cooldownPeriod: 300
  triggers:
    - type: postgresql
      metadata:
        connectionFromEnv: MTSCORE_DB
        query: SELECT count(*) FROM shard JOIN job ON job.id = shard.job_id WHERE job.state = 'running'
        # Unfinished shards per pod: about half a minute of work for its four processes.
        targetQueryValue: "200"
