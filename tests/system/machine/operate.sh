#!/bin/bash
# What docs/deploy.md has an operator do, on a machine that systemd runs.
set -eux
trap 'journalctl --no-pager --unit "oddout-*"' ERR
cd /operator
fleet=/etc/oddout/fleet.yaml

eventually() {
    for _ in {1..90}; do
        ! "$@" || return 0
        sleep 1
    done
    return 1
}

shows() {
    oddout status "$fleet" | grep -E "$1"
}

logged() {
    journalctl --unit "$1" | grep -E "$2"
}

property_is() {
    [[ $(systemctl show --value --property "$2" "$1") == "$3" ]]
}

while sleep 1; do
    mosquitto_pub -t t/cool -m 20 && mosquitto_pub -t t/hot -m 30
done >/dev/null 2>&1 &

apt-get install -qq --no-install-recommends ./oddout.deb
oddout keygen
install -m 644 fleet.yaml /etc/oddout/
install -m 640 -g oddout fleet.key /etc/oddout/
systemctl enable --now oddout-coordinator oddout-node@gw-1 oddout-node@gw-2
for sensor in loopback script cool; do
    eventually shows "^$sensor .* agrees"
done
eventually grep '"hot"' /var/lib/oddout/alerts
oddout doctor "$fleet"

systemctl kill --signal KILL oddout-node@gw-1 oddout-coordinator
eventually property_is oddout-node@gw-1 NRestarts 1
eventually shows "^script .* agrees"
shows "#1 hot disagrees"

sed -i 's/threshold: 2/threshold: 15/' "$fleet"
systemctl reload 'oddout-*'
eventually shows "^hot .* agrees"

systemctl stop oddout-node@gw-2
property_is oddout-node@gw-2 Result success
eventually shows "^gw-2 +stopped"

echo 'wrong: key' >>"$fleet"
systemctl reload oddout-node@gw-1
eventually logged oddout-node@gw-1 "unknown key 'wrong'"
property_is oddout-node@gw-1 NRestarts 1
systemctl start oddout-node@gw-2
eventually property_is oddout-node@gw-2 ActiveState failed

apt-get purge -qq oddout
property_is oddout-coordinator ActiveState inactive
property_is oddout-node@gw-1 ActiveState inactive
test -s /var/lib/oddout/oddout.db -a -s /etc/oddout/fleet.key
echo "Every step worked"
