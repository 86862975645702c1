"""Sound drafts for the sample data, for tests to vary."""

ANN = {"first_name": "Ann", "last_name": "Okafor", "dob": "1988-03-09"}
TOM = {"first_name": "Tom", "last_name": "Okafor", "dob": "1986-11-23"}


def legs(text):
    """`FL101/20 FL102/24` is those flights on those days of May."""
    return [{"flight_number": leg[:5], "date": f"2024-05-{leg[6:]}"} for leg in text.split()]


def party(size):
    return [ANN | {"first_name": f"Guest {number}"} for number in range(size)]


def booking(flights="FL101/20", **changes):
    return {
        "kind": "booking",
        "origin": "PDX",
        "destination": "SLC",
        "flight_type": "one_way",
        "cabin": "economy",
        "flights": legs(flights),
        "passengers": [ANN],
        "total_baggages": 0,
        "insurance": False,
        "payment_ids": ["credit_card_11"],
    } | changes


def change(reservation_id, flights, cabin="economy", pay="credit_card_11"):
    draft = {"kind": "flight_change", "reservation_id": reservation_id}
    return draft | {"cabin": cabin, "flights": legs(flights), "payment_id": pay}


def bags(reservation_id, total, pay="credit_card_11"):
    return {"kind": "bag_change", "reservation_id": reservation_id, "total_baggages": total, "payment_id": pay}


def passengers(reservation_id, *people):
    return {"kind": "passenger_change", "reservation_id": reservation_id, "passengers": list(people)}


def cancel(reservation_id, reason="change_of_plan"):
    return {"kind": "cancellation", "reservation_id": reservation_id, "reason": reason}


def compensate(reservation_id, complaint):
    return {"kind": "compensation", "reservation_id": reservation_id, "complaint": f"{complaint}_flight"}
