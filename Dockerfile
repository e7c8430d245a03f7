FROM node:26-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY tsconfig.json schema.graphql ./
COPY src src
RUN npm run build

FROM node:26-slim AS dependencies
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --omit=dev --ignore-scripts

FROM node:26-slim
WORKDIR /app
ENV NODE_ENV=production HOST=0.0.0.0
COPY package.json LICENSE ./
COPY --from=dependencies /app/node_modules node_modules
COPY --from=build /app/dist dist
# To keep the store across restarts, run with: -v evalgraph:/home/node -e DATA_DIR=/home/node/data
USER node
EXPOSE 4000
HEALTHCHECK --interval=15s --timeout=5s --start-period=5s CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT?.trim() || 4000}/healthz`).then((response) => process.exit(response.ok ? 0 : 1))"]
# No shell stands in between, so SIGTERM reaches the gateway and it drains.
ENTRYPOINT ["node", "dist/cli/main.js"]
CMD ["serve"]
