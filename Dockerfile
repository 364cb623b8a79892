FROM maven:3-eclipse-temurin-17 AS build
WORKDIR /source
COPY . .
RUN ./belfry --version

FROM eclipse-temurin:17-jre
RUN useradd --system --create-home --home-dir /var/lib/belfry belfry
COPY --from=build /source/belfry /source/server/target/belfry.jar /opt/belfry/
COPY deploy/container.yaml /etc/belfry/belfry.yaml
USER belfry
VOLUME /var/lib/belfry
ENV BELFRY_GATEWAY_URL=http://127.0.0.1:7071
ENV BELFRY_JAVA_OPTS=-XX:MaxRAMPercentage=45
EXPOSE 2181 7070 7071
ENTRYPOINT ["/opt/belfry/belfry"]
CMD ["serve", "--config", "/etc/belfry/belfry.yaml"]
