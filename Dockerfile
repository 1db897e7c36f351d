FROM node:22-slim AS build
WORKDIR /src
COPY . .
RUN npm install --global pnpm@12.31.0
RUN pnpm install --frozen-lockfile && pnpm run build
RUN pnpm --filter @kubeloom/cli deploy --prod /app

FROM node:22-slim
COPY --from=build /app /app
# A number, so that the kubelet can tell that it is not root.
USER 1000:1000
ENTRYPOINT ["node", "/app/dist/bin.js"]
CMD ["run"]
