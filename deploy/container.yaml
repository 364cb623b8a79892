# The image's own configuration: one process with every role. Mount another over it for more.
name: belfry # a container's host name changes, which would read as a gateway that never came back
data-dir: /var/lib/belfry
bind: 0.0.0.0 # the ports that you publish decide who gets in
zookeeper:
  bind: 0.0.0.0
gateway:
  url: ${BELFRY_GATEWAY_URL} # where clients reach the published port 7071
# jobs: # name each time zone, as the container's own is UTC
#   - {name: export, schedule: "30 2 * * *", time-zone: Asia/Shanghai}
