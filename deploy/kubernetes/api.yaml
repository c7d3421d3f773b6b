apiVersion: apps/v1
kind: Deployment
metadata:
  name: deskhand-api
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: deskhand, app.kubernetes.io/component: api}
  template:
    metadata:
      labels: {app.kubernetes.io/name: deskhand, app.kubernetes.io/component: api}
    spec:
      # preStop, then DESKHAND_DRAIN_SECONDS (25), then DESKHAND_LEASE_SECONDS (15) to close what is left.
      terminationGracePeriodSeconds: 60
      automountServiceAccountToken: false
      # They would arrive as DESKHAND_* variables.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: api
          image: deskhand
          args: [serve, --host, 0.0.0.0, --no-worker]
          envFrom:
            - secretRef: {name: deskhand}
          ports:
            - {name: http, containerPort: 8000}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            # Chats go on without Redis and S3, so their loss must not take every pod out at once.
            httpGet: {path: "/readyz?skip=redis,files", port: http}
            periodSeconds: 5
            timeoutSeconds: 4
          lifecycle:
            # For the Service to stop sending requests here before the drain refuses them.
            preStop:
              exec: {command: [sleep, "5"]}
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            # The file workers take up to 3 GiB, and the rest is for the server and its jobs.
            limits: {memory: 5Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: data, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: deskhand
spec:
  selector: {app.kubernetes.io/name: deskhand, app.kubernetes.io/component: api}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: deskhand-api
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: deskhand, app.kubernetes.io/component: api}
