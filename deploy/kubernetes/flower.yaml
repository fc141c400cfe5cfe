apiVersion: apps/v1
kind: Deployment
metadata:
  name: mtscore-flower
spec:
  selector:
    matchLabels: {app: mtscore-flower}
  template:
    metadata:
      labels: {app: mtscore-flower}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: flower
          image: mtscore
          args: [flower, --host, 0.0.0.0]
          envFrom:
            - secretRef: {name: mtscore}
          ports:
            - {name: http, containerPort: 5555}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          readinessProbe:
            httpGet: {path: /healthcheck, port: http}
---
apiVersion: v1
kind: Service
metadata:
  name: mtscore-flower
spec:
  selector: {app: mtscore-flower}
  ports:
    - {name: http, port: 5555, targetPort: http}
