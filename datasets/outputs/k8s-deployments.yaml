apiVersion: apps/v1
kind: Deployment
metadata:
  name: ledger-api
  namespace: prod
  annotations:
    note: finish open requests for 45s before shutdown
spec:
  replicas: 30
  selector:
    matchLabels:
      app: ledger-api
  template:
    metadata:
      labels:
        app: ledger-api
    spec:
      containers:
      - name: main
        image: registry.example/ledger-api:5.19.2
        ports:
        - containerPort: 7866
        env:
        - name: LOG_LEVEL
          value: info
        - name: DRAIN_TIMEOUT_ENABLED
          value: 'true'
        resources:
          limits:
            cpu: 1770m
            memory: 704Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ledger-worker
  namespace: prod
spec:
  replicas: 12
  selector:
    matchLabels:
      app: ledger-worker
  template:
    metadata:
      labels:
        app: ledger-worker
    spec:
      containers:
      - name: main
        image: registry.example/ledger-worker:2.3.6
        ports:
        - containerPort: 8146
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 1390m
            memory: 2464Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ledger-gateway
  namespace: prod
spec:
  replicas: 17
  selector:
    matchLabels:
      app: ledger-gateway
  template:
    metadata:
      labels:
        app: ledger-gateway
    spec:
      containers:
      - name: main
        image: registry.example/ledger-gateway:6.1.0
        ports:
        - containerPort: 9219
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 310m
            memory: 320Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ledger-cron
  namespace: prod
spec:
  replicas: 19
  selector:
    matchLabels:
      app: ledger-cron
  template:
    metadata:
      labels:
        app: ledger-cron
    spec:
      containers:
      - name: main
        image: registry.example/ledger-cron:3.5.8
        ports:
        - containerPort: 9908
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 220m
            memory: 1920Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: image-api
  namespace: prod
spec:
  replicas: 16
  selector:
    matchLabels:
      app: image-api
  template:
    metadata:
      labels:
        app: image-api
    spec:
      containers:
      - name: main
        image: registry.example/image-api:2.1.7
        ports:
        - containerPort: 7776
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 780m
            memory: 2752Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: image-worker
  namespace: prod
  annotations:
    note: needs accelerator nodes for upscaling
spec:
  replicas: 10
  selector:
    matchLabels:
      app: image-worker
  template:
    metadata:
      labels:
        app: image-worker
    spec:
      containers:
      - name: main
        image: registry.example/image-worker:3.30.0
        ports:
        - containerPort: 9383
        env:
        - name: LOG_LEVEL
          value: info
        - name: GPU_POOL_ENABLED
          value: 'true'
        resources:
          limits:
            cpu: 840m
            memory: 1728Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: image-gateway
  namespace: prod
spec:
  replicas: 23
  selector:
    matchLabels:
      app: image-gateway
  template:
    metadata:
      labels:
        app: image-gateway
    spec:
      containers:
      - name: main
        image: registry.example/image-gateway:5.22.2
        ports:
        - containerPort: 7056
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 1220m
            memory: 3200Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: image-cron
  namespace: prod
spec:
  replicas: 19
  selector:
    matchLabels:
      app: image-cron
  template:
    metadata:
      labels:
        app: image-cron
    spec:
      containers:
      - name: main
        image: registry.example/image-cron:3.17.5
        ports:
        - containerPort: 7440
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 1860m
            memory: 800Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mail-api
  namespace: prod
spec:
  replicas: 23
  selector:
    matchLabels:
      app: mail-api
  template:
    metadata:
      labels:
        app: mail-api
    spec:
      containers:
      - name: main
        image: registry.example/mail-api:8.2.2
        ports:
        - containerPort: 8312
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 1310m
            memory: 992Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mail-worker
  namespace: prod
spec:
  replicas: 8
  selector:
    matchLabels:
      app: mail-worker
  template:
    metadata:
      labels:
        app: mail-worker
    spec:
      containers:
      - name: main
        image: registry.example/mail-worker:6.16.5
        ports:
        - containerPort: 9352
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 260m
            memory: 2784Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mail-gateway
  namespace: prod
  annotations:
    note: fixed outbound address, allow-listed by partners
spec:
  replicas: 15
  selector:
    matchLabels:
      app: mail-gateway
  template:
    metadata:
      labels:
        app: mail-gateway
    spec:
      containers:
      - name: main
        image: registry.example/mail-gateway:2.13.0
        ports:
        - containerPort: 7279
        env:
        - name: LOG_LEVEL
          value: info
        - name: EGRESS_IP_ENABLED
          value: 'true'
        resources:
          limits:
            cpu: 360m
            memory: 2400Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mail-cron
  namespace: prod
spec:
  replicas: 21
  selector:
    matchLabels:
      app: mail-cron
  template:
    metadata:
      labels:
        app: mail-cron
    spec:
      containers:
      - name: main
        image: registry.example/mail-cron:4.8.3
        ports:
        - containerPort: 7557
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 1950m
            memory: 3552Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: search-api
  namespace: prod
spec:
  replicas: 8
  selector:
    matchLabels:
      app: search-api
  template:
    metadata:
      labels:
        app: search-api
    spec:
      containers:
      - name: main
        image: registry.example/search-api:4.15.3
        ports:
        - containerPort: 7153
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 220m
            memory: 640Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: search-worker
  namespace: prod
spec:
  replicas: 9
  selector:
    matchLabels:
      app: search-worker
  template:
    metadata:
      labels:
        app: search-worker
    spec:
      containers:
      - name: main
        image: registry.example/search-worker:3.29.3
        ports:
        - containerPort: 9241
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 1330m
            memory: 3840Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: search-gateway
  namespace: prod
spec:
  replicas: 11
  selector:
    matchLabels:
      app: search-gateway
  template:
    metadata:
      labels:
        app: search-gateway
    spec:
      containers:
      - name: main
        image: registry.example/search-gateway:3.1.8
        ports:
        - containerPort: 9949
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 1800m
            memory: 1728Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: search-cron
  namespace: prod
  annotations:
    note: rebuilds the whole index on Sunday nights
spec:
  replicas: 25
  selector:
    matchLabels:
      app: search-cron
  template:
    metadata:
      labels:
        app: search-cron
    spec:
      containers:
      - name: main
        image: registry.example/search-cron:7.5.1
        ports:
        - containerPort: 7120
        env:
        - name: LOG_LEVEL
          value: info
        - name: REINDEX_AT_ENABLED
          value: 'true'
        resources:
          limits:
            cpu: 1680m
            memory: 1856Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: session-api
  namespace: prod
  annotations:
    note: clients are pinned to one pod
spec:
  replicas: 24
  selector:
    matchLabels:
      app: session-api
  template:
    metadata:
      labels:
        app: session-api
    spec:
      containers:
      - name: main
        image: registry.example/session-api:9.11.6
        ports:
        - containerPort: 7576
        env:
        - name: LOG_LEVEL
          value: info
        - name: STICKY_COOKIE_ENABLED
          value: 'true'
        resources:
          limits:
            cpu: 1270m
            memory: 2272Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: session-worker
  namespace: prod
spec:
  replicas: 13
  selector:
    matchLabels:
      app: session-worker
  template:
    metadata:
      labels:
        app: session-worker
    spec:
      containers:
      - name: main
        image: registry.example/session-worker:1.8.9
        ports:
        - containerPort: 9272
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 1550m
            memory: 2816Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: session-gateway
  namespace: prod
spec:
  replicas: 12
  selector:
    matchLabels:
      app: session-gateway
  template:
    metadata:
      labels:
        app: session-gateway
    spec:
      containers:
      - name: main
        image: registry.example/session-gateway:7.19.1
        ports:
        - containerPort: 7794
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 250m
            memory: 992Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: session-cron
  namespace: prod
spec:
  replicas: 23
  selector:
    matchLabels:
      app: session-cron
  template:
    metadata:
      labels:
        app: session-cron
    spec:
      containers:
      - name: main
        image: registry.example/session-cron:2.29.2
        ports:
        - containerPort: 7252
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 1800m
            memory: 3680Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: audit-api
  namespace: prod
spec:
  replicas: 4
  selector:
    matchLabels:
      app: audit-api
  template:
    metadata:
      labels:
        app: audit-api
    spec:
      containers:
      - name: main
        image: registry.example/audit-api:2.6.2
        ports:
        - containerPort: 8691
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 240m
            memory: 128Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: audit-worker
  namespace: prod
  annotations:
    note: records are kept seven years for the regulator
spec:
  replicas: 2
  selector:
    matchLabels:
      app: audit-worker
  template:
    metadata:
      labels:
        app: audit-worker
    spec:
      containers:
      - name: main
        image: registry.example/audit-worker:5.5.8
        ports:
        - containerPort: 9080
        env:
        - name: LOG_LEVEL
          value: info
        - name: RETENTION_ENABLED
          value: 'true'
        resources:
          limits:
            cpu: 1980m
            memory: 1344Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: audit-gateway
  namespace: prod
spec:
  replicas: 18
  selector:
    matchLabels:
      app: audit-gateway
  template:
    metadata:
      labels:
        app: audit-gateway
    spec:
      containers:
      - name: main
        image: registry.example/audit-gateway:8.8.0
        ports:
        - containerPort: 9655
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 740m
            memory: 224Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: audit-cron
  namespace: prod
spec:
  replicas: 25
  selector:
    matchLabels:
      app: audit-cron
  template:
    metadata:
      labels:
        app: audit-cron
    spec:
      containers:
      - name: main
        image: registry.example/audit-cron:6.24.2
        ports:
        - containerPort: 7667
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 740m
            memory: 1568Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: geo-api
  namespace: prod
spec:
  replicas: 30
  selector:
    matchLabels:
      app: geo-api
  template:
    metadata:
      labels:
        app: geo-api
    spec:
      containers:
      - name: main
        image: registry.example/geo-api:9.3.5
        ports:
        - containerPort: 7105
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 1480m
            memory: 1440Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: geo-worker
  namespace: prod
spec:
  replicas: 18
  selector:
    matchLabels:
      app: geo-worker
  template:
    metadata:
      labels:
        app: geo-worker
    spec:
      containers:
      - name: main
        image: registry.example/geo-worker:1.25.8
        ports:
        - containerPort: 8883
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 870m
            memory: 1792Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: geo-gateway
  namespace: prod
  annotations:
    note: deprecated, to be removed in March
spec:
  replicas: 24
  selector:
    matchLabels:
      app: geo-gateway
  template:
    metadata:
      labels:
        app: geo-gateway
    spec:
      containers:
      - name: main
        image: registry.example/geo-gateway:8.20.2
        ports:
        - containerPort: 7896
        env:
        - name: LOG_LEVEL
          value: info
        - name: SUNSET_ENABLED
          value: 'true'
        resources:
          limits:
            cpu: 1100m
            memory: 1248Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: geo-cron
  namespace: prod
spec:
  replicas: 20
  selector:
    matchLabels:
      app: geo-cron
  template:
    metadata:
      labels:
        app: geo-cron
    spec:
      containers:
      - name: main
        image: registry.example/geo-cron:2.9.3
        ports:
        - containerPort: 9304
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 690m
            memory: 288Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: quote-api
  namespace: prod
spec:
  replicas: 22
  selector:
    matchLabels:
      app: quote-api
  template:
    metadata:
      labels:
        app: quote-api
    spec:
      containers:
      - name: main
        image: registry.example/quote-api:1.8.8
        ports:
        - containerPort: 9054
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 1490m
            memory: 2016Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: quote-worker
  namespace: prod
spec:
  replicas: 21
  selector:
    matchLabels:
      app: quote-worker
  template:
    metadata:
      labels:
        app: quote-worker
    spec:
      containers:
      - name: main
        image: registry.example/quote-worker:1.17.4
        ports:
        - containerPort: 8870
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 1330m
            memory: 704Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: quote-gateway
  namespace: prod
spec:
  replicas: 15
  selector:
    matchLabels:
      app: quote-gateway
  template:
    metadata:
      labels:
        app: quote-gateway
    spec:
      containers:
      - name: main
        image: registry.example/quote-gateway:7.9.9
        ports:
        - containerPort: 8335
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 1750m
            memory: 2016Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: quote-cron
  namespace: prod
spec:
  replicas: 24
  selector:
    matchLabels:
      app: quote-cron
  template:
    metadata:
      labels:
        app: quote-cron
    spec:
      containers:
      - name: main
        image: registry.example/quote-cron:1.18.3
        ports:
        - containerPort: 7542
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 540m
            memory: 256Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: video-api
  namespace: prod
spec:
  replicas: 8
  selector:
    matchLabels:
      app: video-api
  template:
    metadata:
      labels:
        app: video-api
    spec:
      containers:
      - name: main
        image: registry.example/video-api:5.18.3
        ports:
        - containerPort: 8435
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 930m
            memory: 2080Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: video-worker
  namespace: prod
spec:
  replicas: 21
  selector:
    matchLabels:
      app: video-worker
  template:
    metadata:
      labels:
        app: video-worker
    spec:
      containers:
      - name: main
        image: registry.example/video-worker:5.23.4
        ports:
        - containerPort: 9187
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 1650m
            memory: 448Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: video-gateway
  namespace: prod
spec:
  replicas: 6
  selector:
    matchLabels:
      app: video-gateway
  template:
    metadata:
      labels:
        app: video-gateway
    spec:
      containers:
      - name: main
        image: registry.example/video-gateway:7.0.1
        ports:
        - containerPort: 7789
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 830m
            memory: 864Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: video-cron
  namespace: prod
spec:
  replicas: 18
  selector:
    matchLabels:
      app: video-cron
  template:
    metadata:
      labels:
        app: video-cron
    spec:
      containers:
      - name: main
        image: registry.example/video-cron:1.4.8
        ports:
        - containerPort: 9406
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 170m
            memory: 1792Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: coupon-api
  namespace: prod
spec:
  replicas: 23
  selector:
    matchLabels:
      app: coupon-api
  template:
    metadata:
      labels:
        app: coupon-api
    spec:
      containers:
      - name: main
        image: registry.example/coupon-api:5.6.8
        ports:
        - containerPort: 7824
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 1650m
            memory: 2464Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: coupon-worker
  namespace: prod
spec:
  replicas: 28
  selector:
    matchLabels:
      app: coupon-worker
  template:
    metadata:
      labels:
        app: coupon-worker
    spec:
      containers:
      - name: main
        image: registry.example/coupon-worker:3.13.2
        ports:
        - containerPort: 7399
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 380m
            memory: 3520Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: coupon-gateway
  namespace: prod
spec:
  replicas: 14
  selector:
    matchLabels:
      app: coupon-gateway
  template:
    metadata:
      labels:
        app: coupon-gateway
    spec:
      containers:
      - name: main
        image: registry.example/coupon-gateway:3.3.4
        ports:
        - containerPort: 9736
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 1320m
            memory: 416Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: coupon-cron
  namespace: prod
spec:
  replicas: 7
  selector:
    matchLabels:
      app: coupon-cron
  template:
    metadata:
      labels:
        app: coupon-cron
    spec:
      containers:
      - name: main
        image: registry.example/coupon-cron:7.10.1
        ports:
        - containerPort: 8879
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          limits:
            cpu: 840m
            memory: 384Mi
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 10
