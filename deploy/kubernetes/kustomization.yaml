# Needs KEDA, a PostgreSQL and a Redis, and a Secret named mtscore that holds MTSCORE_DB, MTSCORE_BROKER and
# MTSCORE_FLOWER_AUTH. Name your image with: kustomize edit set image mtscore=REGISTRY/mtscore:TAG
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [worker.yaml, flower.yaml, scaler.yaml]
