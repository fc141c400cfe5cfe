# The scaler sets the number of replicas.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mtscore-worker
spec:
  selector:
    matchLabels: {app: mtscore-worker}
  template:
    metadata:
      labels: {app: mtscore-worker}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      terminationGracePeriodSeconds: 60
      containers:
        - name: worker
          image: mtscore
          args: [worker, --concurrency, "4"]
          envFrom:
            - secretRef: {name: mtscore}
          resources:
            requests: {cpu: "4", memory: 2Gi}
            limits: {memory: 3Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          # Not a liveness probe: a worker outlasts an outage of Redis or PostgreSQL by itself.
          readinessProbe:
            exec:
              command: [mtscore, doctor, --worker-here]
            periodSeconds: 30
            timeoutSeconds: 20
