FROM python:3.13-slim

RUN apt-get update \
    && apt-get install --yes --no-install-recommends libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --create-home clerkwell \
    && install --directory --owner clerkwell /var/lib/clerkwell

COPY . /src
RUN pip install --no-cache-dir --constraint /src/requirements.lock "/src[model]" && rm -rf /src

USER clerkwell
ENV CLERKWELL_HOME=/var/lib/clerkwell
ENTRYPOINT ["clerkwell"]
CMD ["serve", "--host", "0.0.0.0"]
