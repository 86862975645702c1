FROM python:3.12-slim
WORKDIR /app
COPY . .
RUN pip install --no-cache-dir . "aegra-cli==0.11.0" "aegra-api==0.11.0"
USER nobody
ENV AEGRA_CONFIG=/app/langgraph.json
# What `aegra serve` runs, but as the first process, so that a stop signal reaches it and runs can drain.
CMD ["uvicorn", "aegra_api.main:app", "--host", "0.0.0.0", "--port", "2026"]
