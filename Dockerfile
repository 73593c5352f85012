FROM node:24-bookworm-slim AS build
WORKDIR /src
COPY . .
RUN npm ci --no-audit --no-fund
RUN npm pack --silent
RUN mkdir out && tar -xzf postproof-*.tgz -C out --strip-components=1 && cp package-lock.json out/
RUN cd out && npm ci --omit=dev --omit=optional --ignore-scripts --no-audit --no-fund

FROM node:24-bookworm-slim
WORKDIR /app
COPY --from=build /src/out .
RUN ln -s /app/bin/postproof.js /usr/local/bin/postproof
# Inside the container only: the published port decides who can reach it.
ENV HOST=0.0.0.0
USER node
EXPOSE 3000
ENTRYPOINT ["postproof"]
CMD ["serve"]
