apiVersion: v1
kind: Service
metadata:
  name: rigproof
spec:
  selector:
    app.kubernetes.io/name: rigproof
  ports:
    - name: http
      port: 80
      targetPort: http
